#pragma once

#include "kernels/common/plain_math.h"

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
  kSquaredLog,
  kPinball,  ///< Its parameter is the quantile.
  kPoisson,  ///< Half the deviance, as are the next two.
  kGamma,
  kTweedie,  ///< Its parameter is the power.
  kTargetSize,
  kFlooredRelative,  ///< Its parameter is the least divisor, as it is for the next.
  kFlooredSymmetric,
  kLogCosh,
  kPower,  ///< Its parameter is the power of the absolute error.
  kProduct,
  kLargest,          ///< The maximum of kAbsolute, not a sum.
  kMoments,          ///< The centred moments of x and y.
  kResidualMoments,  ///< Those of y - x and y.
};

DEVMETRICS_INLINE constexpr bool is_moments(PairFormula formula) {
  return formula >= PairFormula::kMoments;
}

/// Half of Tweedie's deviance, for a power other than 0, 1 and 2. It is not finite outside its
/// domain.
template <class Math, class V>
DEVMETRICS_INLINE V tweedie_term(const V& x, const V& y, double power) {
  // In terms of y / x, less cancels where the two are close.
  const V top = power < 0 ? Math::max(y, 0 * y) : y;
  const V excess = Math::expm1((2 - power) * Math::log_of_ratio(top, x, top - x));
  return Math::exp((2 - power) * Math::log(x)) * ((excess / (2 - power)) - ((y - x) / x)) /
         (1 - power);
}

template <class Math, class V>
DEVMETRICS_INLINE V power_of(const V& base, double power) {
  if (power == 3) return base * base * base;
  if (power == 4) return (base * base) * (base * base);
  return Math::exp(power * Math::log(base));
}

/// One pair's term; for moments, the first variable. V is a double, a SIMD vector or a tensor. Math
/// has abs, max, exp, expm1 and log; `quotient` and `product`, which are 0 where their first
/// argument is; `log_of_ratio(a, b, a - b)`, which is exact where a is near b, and NaN unless b is
/// positive; and `unless_positive`, which is 0 for a positive value and otherwise NaN.
template <class Math, class V>
DEVMETRICS_INLINE V pair_term(PairFormula formula, const V& x, const V& y, double parameter = 0) {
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
    case PairFormula::kSquaredLog: error = Math::log_of_ratio(y + 1, x + 1, error); return error * error;
    case PairFormula::kPinball: return Math::max(parameter * error, (parameter - 1) * error);
    case PairFormula::kPoisson: return Math::product(y, Math::log_of_ratio(y, x, error)) - error + Math::unless_positive(x);
    case PairFormula::kGamma: return (error / x) - Math::log_of_ratio(y, x, error);
    case PairFormula::kTweedie: return tweedie_term<Math>(x, y, parameter);
    case PairFormula::kTargetSize: return Math::abs(y) + (0 * x);
    case PairFormula::kFlooredRelative: return Math::abs(error) / Math::max(Math::abs(y), (0 * y) + parameter);
    case PairFormula::kFlooredSymmetric: return 2 * Math::abs(error) / Math::max(Math::abs(x) + Math::abs(y), (0 * y) + parameter);
    case PairFormula::kLogCosh: error = Math::abs(error); return error + Math::log(0.5 + (0.5 * Math::exp(-2 * error)));
    case PairFormula::kPower: return power_of<Math>(Math::abs(error), parameter);
    case PairFormula::kProduct: return x * y;
    case PairFormula::kMoments: return x;
    default: return error;
  }
  // clang-format on
}

/// Running sums within one tile. Moments are taken about the tile's first pair, so they do not
/// cancel.
template <class V>
struct PairAccumulator {
  V a{};
  V b{};  ///< Or without moments, the largest term.
  V aa{};
  V ab{};
  V bb{};

  DEVMETRICS_INLINE void see(PairFormula formula, V x, V y, double a_origin, double b_origin,
                             double parameter = 0) {
    const V term = pair_term<PlainMath>(formula, x, y, parameter);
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
  double parameter = 0;  ///< For all the formulas that have one.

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
  double* values;  ///< For each series, one number or 3×3 moments.
  int64_t* samples;
  int64_t* fault;
  int64_t batch_samples;  ///< What the batch counts for.
  int formula;            ///< Its index in the problem.

  DEVMETRICS_INLINE void add(int64_t series, const PairSums& sums) const {
    if (series == 0 && batch_samples > 0) *samples += batch_samples;
    if (!sums.centred) {
      values[series] =
          sums.takes_largest ? larger(values[series], sums.b) : values[series] + sums.a;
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
