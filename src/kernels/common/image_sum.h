#pragma once

#include "kernels/common/view.h"

namespace devmetrics::kernels {

/// What a kernel finds in part of an image. `sum` is not finite if an input that counts was not.
/// The extremes are those of the targets that the mask keeps.
struct ImageSum {
  double sum;
  double terms;  ///< In the sum; a mask leaves some out.
  double y_min;
  double y_max;

  DEVMETRICS_INLINE static ImageSum empty() { return {0, 0, __builtin_inf(), -__builtin_inf()}; }

  DEVMETRICS_INLINE void add(const ImageSum& other) {
    sum += other.sum;
    terms += other.terms;
    y_min = smaller(y_min, other.y_min);
    y_max = larger(y_max, other.y_max);
  }
};

}  // namespace devmetrics::kernels
