#pragma once

#include "kernels/common/view.h"

namespace devmetrics::kernels {

/// What one pass finds of some values. If one is NaN, so is the sum, and the extremes mean nothing.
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

/// Reduces the rows of a table of values, each of which may have a weight. The views are
/// (row, ..., column). A value whose weight is 0 is never looked at.
struct ValuesProblem {
  enum class Reduction : uint8_t { kSums, kSumsOfLogs, kLeast, kGreatest };

  /// The columns of a tile's row of sums. A result is NaN if a value or a weight was bad.
  enum Column : uint8_t { kSamples, kWeight, kResults };

  View values;
  View weights;  ///< It may have no data.
  int64_t rows;
  int64_t columns;
  Reduction reduction;

  /// An extreme is of all the values, and a sum is of each column.
  DEVMETRICS_INLINE int64_t results() const { return reduction >= Reduction::kLeast ? 1 : columns; }
};

}  // namespace devmetrics::kernels
