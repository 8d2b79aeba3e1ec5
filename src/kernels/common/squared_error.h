#pragma once

#include "kernels/common/image_sum.h"
#include "kernels/common/view.h"

namespace devmetrics::kernels {

/// The sum of ((x - y) * scale)² for each index of the first dimension. Squares are taken in
/// double, so they neither underflow nor overflow for float inputs.
struct SquaredErrorProblem {
  View x;
  View y;
  int64_t sizes[kViewRank];
  bool in_double;  ///< Whether the inputs need doubles to be read exactly.
  double scale;

  DEVMETRICS_INLINE int64_t image_size() const { return sizes[1] * sizes[2] * sizes[3] * sizes[4]; }
};

}  // namespace devmetrics::kernels
