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
void see_run(Running& own, const T* x, const T* y, int64_t count) {
  auto [low, high] = own.lanes;
  const double a_origin = own.a_origin;
  const double b_origin = own.b_origin;
  int64_t i = 0;
  for (; i + kStep <= count; i += kStep) {
    const DoubleSum::Halves xs = DoubleSum::load_widened(x + i);
    const DoubleSum::Halves ys = DoubleSum::load_widened(y + i);
    low.see(kFormula, xs.low, ys.low, a_origin, b_origin);
    high.see(kFormula, xs.high, ys.high, a_origin, b_origin);
  }
  own.lanes[0] = low;
  own.lanes[1] = high;
  for (; i < count; ++i) own.sums.see(kFormula, x[i], y[i], a_origin, b_origin);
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

/// What see_run does for each of kUsual, to the same bits, for a whole number of steps. One half of
/// the lanes at a time fits the registers.
template <class T>
void see_usual(Running* const (&own)[4], const T* x, const T* y, int64_t count) {
  const double x_origin = own[2]->a_origin;
  const double error_origin = own[3]->a_origin;
  const double y_origin = own[3]->b_origin;
  for (int half = 0; half < 2; ++half) {
    Lanes squared = own[0]->lanes[half];
    Lanes absolute = own[1]->lanes[half];
    Lanes of_x = own[2]->lanes[half];
    Lanes of_error = own[3]->lanes[half];
    for (int64_t i = half * DoubleSum::kHalf; i < count; i += kStep) {
      // The first half fetches this run's later lines, and the second the start of the next run.
      __builtin_prefetch(x + (i / 2) + ((half + 1) * kRun / 2));
      __builtin_prefetch(y + (i / 2) + ((half + 1) * kRun / 2));
      const Vector<double> xs = DoubleSum::load_half(x + i);
      const Vector<double> ys = DoubleSum::load_half(y + i);
      squared.see(kUsual[0], xs, ys, 0, 0);
      absolute.see(kUsual[1], xs, ys, 0, 0);
      of_x.see(kUsual[2], xs, ys, x_origin, y_origin);
      of_error.see(kUsual[3], xs, ys, error_origin, y_origin);
    }
    own[0]->lanes[half].a = squared.a;
    own[1]->lanes[half].a = absolute.a;
    own[2]->lanes[half] = {of_x.a, of_error.b, of_x.aa, of_x.ab, of_error.bb};
    own[3]->lanes[half] = of_error;
  }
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
  int usual_cost = 0;
  for (const PairFormula formula : kUsual)
    usual_cost += problem.index_of(formula) < 0 ? 0 : is_moments(formula) ? 2 : 1;
  const bool joins_usual = usual_cost >= 4;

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
      for (int i = 0; joins_usual && i < 4; ++i) start(kUsual[i]);
    }
    const int64_t joined = joins_usual ? count / kStep * kStep : 0;
    if (joined > 0)
      see_usual<T>({&of(kUsual[0]), &of(kUsual[1]), &of(kUsual[2]), &of(kUsual[3])}, x, y, joined);
    for (int i = 0; i < problem.formula_count; ++i) {
      const PairFormula formula = problem.formulas[i];
      const bool is_usual = formula <= PairFormula::kAbsolute || is_moments(formula);
      const int64_t done = is_usual ? joined : 0;
      if (done < count) run_function<T>(formula)(of(formula), x + done, y + done, count - done);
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
  for (int64_t number = begin; number < end; ++number) {
    const int64_t first = number % per_series * kStreamingTile;
    (problem.in_double ? sum_tile<double>
                       : sum_tile<float>)(problem, number / per_series, first,
                                          smaller(first + kStreamingTile, problem.length()),
                                          sums + (number * problem.formula_count));
  }
}

}  // namespace devmetrics::kernels::cpu
