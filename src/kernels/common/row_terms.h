#pragma once

#include "kernels/common/view.h"

namespace devmetrics::kernels {

/// A number for each pair of rows. The views are (row, ..., column), and a float holds their
/// values, so no square overflows a double.
struct RowTermsProblem {
  enum class Term : uint8_t { kCosine, kEuclidean, kManhattan };

  View x;
  View y;
  int64_t rows;
  int64_t columns;
  Term term;
};

/// V is a double or a vector of them.
template <class V>
struct RowSums {
  V first{};
  V xx{};
  V yy{};

  DEVMETRICS_INLINE void see(RowTermsProblem::Term term, V x, V y) {
    if (term == RowTermsProblem::Term::kCosine) {
      first += x * y;
      xx += x * x;
      yy += y * y;
      return;
    }
    const V error = y - x;
    first += term == RowTermsProblem::Term::kEuclidean ? error * error : larger(error, -error);
  }

  DEVMETRICS_INLINE void add(const RowSums& other) {
    first += other.first;
    xx += other.xx;
    yy += other.yy;
  }

  DEVMETRICS_INLINE V result(RowTermsProblem::Term term) const {
    if (term == RowTermsProblem::Term::kCosine) return first / __builtin_sqrt(xx * yy);
    return term == RowTermsProblem::Term::kEuclidean ? __builtin_sqrt(first) : first;
  }
};

}  // namespace devmetrics::kernels
