#pragma once

#include "kernels/common/pairwise.h"

namespace devmetrics::kernels {

/// A number for each pair of rows. The views are (row, ..., column), and a float holds their
/// values, so no square overflows a double.
struct RowTermsProblem {
  enum class Term : uint8_t { kCosine, kEuclidean, kManhattan, kChebyshev, kMinkowski };

  /// A higher power of a difference of floats may not fit a double.
  static constexpr double kMostPower = 6;

  View x;
  View y;
  int64_t rows;
  int64_t columns;
  Term term;
  double power = 0;  ///< Of kMinkowski.
};

/// V is a double or a vector of them.
template <class V>
struct RowSums {
  using Term = RowTermsProblem::Term;

  V first{};
  V xx{};
  V yy{};
  V largest{};

  DEVMETRICS_INLINE void see(Term term, V x, V y, double power) {
    if (term == Term::kCosine) {
      first += x * y;
      xx += x * x;
      yy += y * y;
      return;
    }
    const V error = PlainMath::abs(y - x);
    first += term == Term::kEuclidean   ? error * error
             : term == Term::kMinkowski ? power_of<PlainMath>(error, power)
                                        : error;
    if (term == Term::kChebyshev) largest = larger(largest, error);
  }

  DEVMETRICS_INLINE void add(const RowSums& other) {
    first += other.first;
    xx += other.xx;
    yy += other.yy;
    largest = larger(largest, other.largest);
  }

  DEVMETRICS_INLINE V result(Term term, double power) const {
    if (term == Term::kCosine) return first / __builtin_sqrt(xx * yy);
    if (term == Term::kChebyshev) return largest + (0 * first);  // the sum has kept any NaN
    if (term == Term::kMinkowski) return __builtin_exp(__builtin_log(first) / power);
    return term == Term::kEuclidean ? __builtin_sqrt(first) : first;
  }
};

}  // namespace devmetrics::kernels
