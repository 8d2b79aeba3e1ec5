#pragma once

#include "kernels/common/view.h"

// Map-reduce over pairs (x, y) of a prediction and its target, in double.
namespace devmetrics::kernels {

enum class PairFormula : uint8_t {
  kSquared,
  kAbsolute,
  kSigned,
  kLogAbsolute,
  kCanberra,
  kWaveHedges,
  kFractionalAbsolute,
  kFractionalBias,
  kRelativeAbsolute,
  kRelativeSigned,
  kLargest,          ///< The maximum of kAbsolute, not a sum.
  kMoments,          ///< The centred moments of x and y.
  kResidualMoments,  ///< Those of y - x and y.
};

DEVMETRICS_INLINE constexpr bool is_moments(PairFormula formula) {
  return formula >= PairFormula::kMoments;
}

/// One pair's term; for moments, the first variable. V is a double, a SIMD vector or a tensor, and
/// Math has abs, max, log and `quotient`, which is 0 where its numerator is.
template <class Math, class V>
DEVMETRICS_INLINE V pair_term(PairFormula formula, const V& x, const V& y) {
  V error = y - x;
  // clang-format off
  switch (formula) {
    case PairFormula::kSquared: return error * error;
    case PairFormula::kAbsolute:
    case PairFormula::kLargest: return Math::abs(error);
    case PairFormula::kLogAbsolute: return Math::log(Math::abs(error));
    case PairFormula::kCanberra: return Math::quotient(Math::abs(error), Math::abs(x) + Math::abs(y));
    case PairFormula::kWaveHedges: return Math::quotient(Math::abs(error), Math::max(x, y));
    case PairFormula::kFractionalAbsolute: return 2 * Math::quotient(Math::abs(error), Math::abs(x) + Math::abs(y));
    case PairFormula::kFractionalBias: return 2 * Math::quotient(error, x + y);
    case PairFormula::kRelativeAbsolute: return Math::abs(error / y);
    case PairFormula::kRelativeSigned: return error / y;
    case PairFormula::kMoments: return x;
    default: return error;
  }
  // clang-format on
}

/// For doubles and SIMD vectors of them.
struct PlainMath {
  template <class V>
  DEVMETRICS_INLINE static V abs(V value) {
    if constexpr (sizeof(V) == sizeof(double)) {
      return value < 0 ? -value : value;
    } else {
      using Bits = decltype(value < V{});
      return reinterpret_cast<V>(reinterpret_cast<Bits>(value) & INT64_MAX);
    }
  }

  template <class V>
  DEVMETRICS_INLINE static V max(V a, V b) {
    return larger(a, b);
  }

  template <class V>
  DEVMETRICS_INLINE static V quotient(V numerator, V denominator) {
    return numerator == V{} ? V{} : numerator / denominator;
  }

  template <class V>
  DEVMETRICS_INLINE static V log(V value) {
    if constexpr (sizeof(V) == sizeof(double)) {
      return __builtin_log(value);
    } else {
      for (unsigned i = 0; i < sizeof(V) / sizeof(double); ++i) value[i] = __builtin_log(value[i]);
      return value;
    }
  }
};

/// Running sums within one tile. Moments are taken about the tile's first pair, so they do not
/// cancel.
template <class V>
struct PairAccumulator {
  V a{};
  V b{};  ///< Or without moments, the largest term.
  V aa{};
  V ab{};
  V bb{};

  DEVMETRICS_INLINE void see(PairFormula formula, V x, V y, double a_origin, double b_origin) {
    const V term = pair_term<PlainMath>(formula, x, y);
    if (!is_moments(formula)) {
      a += term;
      if (formula == PairFormula::kLargest) b = larger(b, term);
      return;
    }
    const V da = term - a_origin;
    const V db = y - b_origin;
    a += da;
    b += db;
    aa += da * da;
    ab += da * db;
    bb += db * db;
  }
};

/// What some pairs come to. Once `centred`, a and b are means, and the rest are about them.
struct PairSums : PairAccumulator<double> {
  double count = 0;
  bool takes_largest = false;
  bool centred = false;

  DEVMETRICS_INLINE void add(const PairSums& other) {
    if (other.count == 0) return;
    if (count == 0) {
      *this = other;
      return;
    }
    const double share = other.count / (count + other.count);
    const double da = centred ? other.a - a : 0;
    const double db = centred ? other.b - b : 0;
    aa += other.aa + (count * share * da * da);
    ab += other.ab + (count * share * da * db);
    bb += other.bb + (count * share * db * db);
    a += centred ? share * da : other.a;
    b = takes_largest ? larger(b, other.b) : b + (centred ? share * db : other.b);
    count += other.count;
  }

  /// Ends a tile of moments.
  DEVMETRICS_INLINE void centre(double a_origin, double b_origin) {
    aa -= a * (a / count);
    ab -= a * (b / count);
    bb -= b * (b / count);
    a = a_origin + (a / count);
    b = b_origin + (b / count);
    centred = true;
  }

  /// A log of 0 is the one infinity that good inputs give.
  DEVMETRICS_INLINE bool is_bad(PairFormula formula) const {
    if (formula == PairFormula::kLogAbsolute) return !(a < __builtin_inf());
    const double all = a + b + aa + bb;
    return !(all - all == 0);
  }
};

/// Views are (batch, series, ..., column). Each series is reduced apart, by each of the formulas.
/// Sums are ordered by series, then by tile, and then by formula.
struct PairProblem {
  static constexpr int kMostFormulas = static_cast<int>(PairFormula::kResidualMoments) + 1;

  View x;
  View y;
  int64_t batch;
  int64_t series;
  int64_t columns;
  bool in_double;  ///< Whether the inputs need doubles to be read exactly.
  int formula_count = 0;
  PairFormula formulas[kMostFormulas]{};

  /// -1 if it is not among them.
  DEVMETRICS_INLINE int index_of(PairFormula formula) const {
    for (int i = 0; i < formula_count; ++i) {
      if (formulas[i] == formula) return i;
    }
    return -1;
  }

  DEVMETRICS_INLINE int64_t length() const { return batch * columns; }

  DEVMETRICS_INLINE Position position(int64_t which, int64_t element) const {
    return batch == 1 ? Position{0, which, 0, 0, element}
                      : Position{element / columns, which, 0, 0, element % columns};
  }
};

/// One metric's state.
struct PairState {
  double* values;  ///< One number, or 3×3 moments for each series.
  int64_t* samples;
  int64_t* fault;
  int64_t batch_samples;  ///< What the batch counts for.
  int formula;            ///< Its index in the problem.

  DEVMETRICS_INLINE void add(int64_t series, const PairSums& sums) const {
    if (series == 0) *samples += batch_samples;
    if (!sums.centred) {
      *values = sums.takes_largest ? larger(*values, sums.b) : *values + sums.a;
      return;
    }
    double* m = values + (9 * series);
    PairSums all{{m[1], m[2], m[4], m[5], m[8]}, m[0], false, true};
    all.add(sums);
    m[0] = all.count;
    m[1] = all.a;
    m[2] = all.b;
    m[4] = all.aa;
    m[5] = m[7] = all.ab;
    m[8] = all.bb;
  }
};

/// The metrics that one launch adds to.
struct PairStates {
  static constexpr int kMost = 32;

  int count;
  PairState each[kMost];
};

}  // namespace devmetrics::kernels
