#include "kernels/cpu/read.h"
#include "kernels/cpu/tiles.h"

namespace devmetrics::kernels::cpu {
namespace DEVMETRICS_LEVEL {
namespace {

constexpr int64_t kRun = 1024;  // elements converted at a time, to stay in L1
constexpr int kStep = kLanes<float>;

using Lanes = PairAccumulator<Vector<double>>;

/// One formula's work on one tile.
struct Running {
  Lanes lanes[2];
  PairSums sums;
  double a_origin = 0;
  double b_origin = 0;

  DEVMETRICS_INLINE void start(PairFormula formula, int64_t count, double x, double y) {
    sums = {{}, static_cast<double>(count), formula == PairFormula::kLargest};
    if (!is_moments(formula)) return;
    a_origin = pair_term<PlainMath>(formula, x, y);
    b_origin = y;
  }

  DEVMETRICS_INLINE PairSums finish(PairFormula formula) {
    const auto& [low, high] = lanes;
    sums.a += sum_of_lanes(low.a + high.a);
    if (sums.takes_largest) sums.b = larger<double>(sums.b, largest_lane(larger(low.b, high.b)));
    if (!is_moments(formula)) return sums;
    sums.b += sum_of_lanes(low.b + high.b);
    sums.aa += sum_of_lanes(low.aa + high.aa);
    sums.ab += sum_of_lanes(low.ab + high.ab);
    sums.bb += sum_of_lanes(low.bb + high.bb);
    sums.centre(a_origin, b_origin);
    return sums;
  }
};

template <class T, PairFormula kFormula>
void see_run(Running& own, const T* x, const T* y, int64_t count, double parameter) {
  auto [low, high] = own.lanes;
  const double a_origin = own.a_origin;
  const double b_origin = own.b_origin;
  int64_t i = 0;
  if constexpr (kFormula == PairFormula::kLogAbsolute && sizeof(T) == sizeof(float)) {
    // One logarithm serves six differences of floats, whose product always fits a double.
    constexpr int kFactors = 6;
    for (; i + (kFactors * kLanes<double>) <= count; i += kFactors * kLanes<double>) {
      Vector<double> product = broadcast(1.0);
      for (int j = 0; j < kFactors * kLanes<double>; j += kLanes<double>)
        product *= DoubleSum::load_half(y + i + j) - DoubleSum::load_half(x + i + j);
      low.a += PlainMath::log(PlainMath::abs(product));
    }
  }
  for (; i + kStep <= count; i += kStep) {
    const DoubleSum::Halves xs = DoubleSum::load_widened(x + i);
    const DoubleSum::Halves ys = DoubleSum::load_widened(y + i);
    low.see(kFormula, xs.low, ys.low, a_origin, b_origin, parameter);
    high.see(kFormula, xs.high, ys.high, a_origin, b_origin, parameter);
  }
  own.lanes[0] = low;
  own.lanes[1] = high;
  for (; i < count; ++i) own.sums.see(kFormula, x[i], y[i], a_origin, b_origin, parameter);
}

template <class T, int kIndex = 0>
auto run_function(PairFormula formula) -> decltype(&see_run<T, PairFormula::kSquared>) {
  constexpr auto kFormula = static_cast<PairFormula>(kIndex);
  if constexpr (kFormula != PairFormula::kResidualMoments) {
    if (formula != kFormula) return run_function<T, kIndex + 1>(formula);
  }
  return see_run<T, kFormula>;
}

/// The formulas that are most often wanted together. They have much of their arithmetic in common.
constexpr PairFormula kUsual[]{PairFormula::kSquared, PairFormula::kAbsolute, PairFormula::kMoments,
                               PairFormula::kResidualMoments};

/// What see_run does for the first `kCount` of kUsual, to the same bits, for a whole number of
/// steps.
template <class T, int kCount>
void see_usual(Running* const (&own)[4], const T* x, const T* y, int64_t count) {
  // With 16 registers, the sums for moments fit for only one half of the lanes at a time.
  constexpr int kHalves = kCount == 2 || kLevel == Level::kAvx512 ? 2 : 1;
  for (int first = 0; first < 2; first += kHalves) {
    Lanes lanes[kCount][kHalves];
    for (int k = 0; k < kCount; ++k) {
      for (int half = 0; half < kHalves; ++half) lanes[k][half] = own[k]->lanes[first + half];
    }
    const double origins[]{0, 0, own[kCount - 2]->a_origin, own[kCount - 1]->a_origin};
    const double y_origin = own[kCount - 1]->b_origin;
    for (int64_t i = first * DoubleSum::kHalf; i < count; i += kStep) {
      // In two passes, the first fetches this run's later lines, and the second the next run's
      // first.
      const int64_t ahead = kHalves == 2 ? i + (kRun / 2) : (i / 2) + ((first + 1) * kRun / 2);
      __builtin_prefetch(x + ahead);
      __builtin_prefetch(y + ahead);
#pragma GCC unroll 2
      for (int half = 0; half < kHalves; ++half) {
        const Vector<double> xs = DoubleSum::load_half(x + i + (half * DoubleSum::kHalf));
        const Vector<double> ys = DoubleSum::load_half(y + i + (half * DoubleSum::kHalf));
#pragma GCC unroll 4
        for (int k = 0; k < kCount; ++k)
          lanes[k][half].see(kUsual[k], xs, ys, origins[k], y_origin);
      }
    }
    for (int half = 0; half < kHalves; ++half) {
      own[0]->lanes[first + half].a = lanes[0][half].a;
      own[1]->lanes[first + half].a = lanes[1][half].a;
      if constexpr (kCount == 4) {
        const Lanes& of_x = lanes[2][half];
        const Lanes& of_error = lanes[3][half];
        own[2]->lanes[first + half] = {of_x.a, of_error.b, of_x.aa, of_x.ab, of_error.bb};
        own[3]->lanes[first + half] = of_error;
      }
    }
  }
}

/// How many of kUsual are cheaper to take together than the wanted ones are apart: 0, 2 or 4.
int usual_count(const PairProblem& problem) {
  const auto has = [&](int k) { return problem.index_of(kUsual[k]) < 0 ? 0 : 1; };
  const int sums = has(0) + has(1);
  if (sums + (2 * (has(2) + has(3))) >= 4) return 4;
  return sums == 2 ? 2 : 0;
}

/// Each run is read from memory once, and from the cache for every further formula.
template <class T>
void sum_tile(const PairProblem& problem, int64_t series, int64_t begin, int64_t end,
              PairSums* out) {
  alignas(kCacheLine) T scratch[2][kRun];
  // Only the slots in use are constructed, which matters to a tiny batch.
  union Slot {
    DEVMETRICS_INLINE Slot() {}  // NOLINT(modernize-use-equals-default)
    Running running;
  } slots[PairProblem::kMostFormulas];
  const auto of = [&](PairFormula formula) -> Running& {
    return slots[static_cast<int>(formula)].running;
  };
  const int usual = problem.formula_count > 1 ? usual_count(problem) : 0;

  for (int64_t next = begin; next < end;) {
    const Position at = problem.position(series, next);
    const int64_t count = smaller(smaller(kRun, end - next), problem.columns - at.column);
    const T* x = read_run(problem.x, at.in(problem.x), count, scratch[0]);
    const T* y = read_run(problem.y, at.in(problem.y), count, scratch[1]);
    if (next == begin) {
      const auto start = [&](PairFormula formula) {
        (of(formula) = {}).start(formula, end - begin, x[0], y[0]);
      };
      for (int i = 0; i < problem.formula_count; ++i) start(problem.formulas[i]);
      for (int i = 0; i < usual; ++i) start(kUsual[i]);
    }
    const int64_t joined = usual > 0 ? count / kStep * kStep : 0;
    if (joined > 0) {
      (usual == 4 ? see_usual<T, 4> : see_usual<T, 2>)({&of(kUsual[0]), &of(kUsual[1]),
                                                        &of(kUsual[2]), &of(kUsual[3])},
                                                       x, y, joined);
    }
    for (int i = 0; i < problem.formula_count; ++i) {
      const PairFormula formula = problem.formulas[i];
      const bool is_usual =
          formula <= PairFormula::kAbsolute || (usual == 4 && is_moments(formula));
      const int64_t done = is_usual ? joined : 0;
      if (done < count)
        run_function<T>(formula)(of(formula), x + done, y + done, count - done, problem.parameter);
    }
    next += count;
  }
  for (int i = 0; i < problem.formula_count; ++i)
    out[i] = of(problem.formulas[i]).finish(problem.formulas[i]);
}

}  // namespace
}  // namespace DEVMETRICS_LEVEL

template <>
void pairwise_tiles<DEVMETRICS_LEVEL::kLevel>(const PairProblem& problem, int64_t begin,
                                              int64_t end, PairSums* sums) {
  using DEVMETRICS_LEVEL::sum_tile;
  const int64_t per_series = ceil_div(problem.length(), kStreamingTile);
  // Series that are interleaved take turns at each tile, so that they share its cache lines.
  const bool take_turns = problem.x.strides[1] < problem.x.strides[kViewRank - 1];
  for (int64_t turn = begin; turn < end; ++turn) {
    const int64_t number =
        take_turns ? (turn % problem.series * per_series) + (turn / problem.series) : turn;
    const int64_t first = number % per_series * kStreamingTile;
    (problem.in_double ? sum_tile<double>
                       : sum_tile<float>)(problem, number / per_series, first,
                                          smaller(first + kStreamingTile, problem.length()),
                                          sums + (number * problem.formula_count));
  }
}

}  // namespace devmetrics::kernels::cpu
