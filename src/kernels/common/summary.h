#pragma once

#include "kernels/common/view.h"

namespace devmetrics::kernels {

/// What one pass finds of some values. The extremes pass over NaN, and the sum does not.
struct Summary {
  double sum = 0;
  double least = __builtin_inf();
  double greatest = -__builtin_inf();

  DEVMETRICS_INLINE void add(const Summary& other) {
    sum += other.sum;
    least = smaller(least, other.least);
    greatest = larger(greatest, other.greatest);
  }
};

/// The view is (batch, ..., column).
struct SummaryProblem {
  View values;
  int64_t batch;
  int64_t columns;
  bool in_double;
};

}  // namespace devmetrics::kernels
