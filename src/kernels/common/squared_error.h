#pragma once

#include "kernels/common/image_sum.h"
#include "kernels/common/view.h"

namespace devmetrics::kernels {

/// The sum of ((x - y) * scale)² for each index of the first dimension. Squares are taken in
/// double, so they neither underflow nor overflow for float inputs.
struct SquaredErrorProblem {
  View x;
  View y;
  View mask;  ///< A byte for each element, 0 to leave it out. Null data means none.
  int64_t sizes[kViewRank];
  bool in_double;  ///< Whether the inputs need doubles to be read exactly.
  double scale;

  DEVMETRICS_INLINE int64_t image_size() const { return sizes[1] * sizes[2] * sizes[3] * sizes[4]; }

  DEVMETRICS_INLINE Position position(int64_t image, int64_t element) const {
    if (element < sizes[4]) return {image, 0, 0, 0, element};
    const int64_t row = element / sizes[4];
    const int64_t slice = row / sizes[3];
    return {image, slice / sizes[2], slice % sizes[2], row % sizes[3], element % sizes[4]};
  }
};

}  // namespace devmetrics::kernels
