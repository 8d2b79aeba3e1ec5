#include "kernels/cpu/read.h"
#include "kernels/cpu/tiles.h"

namespace devmetrics::kernels::cpu {
namespace DEVMETRICS_LEVEL {
namespace {

constexpr int64_t kRun = 1024;  // elements converted at a time, to stay in L1

template <class T, PairFormula kFormula>
PairSums sum_tile(const PairProblem& problem, int64_t series, int64_t begin, int64_t end) {
  alignas(kCacheLine) T scratch[2][kRun];
  PairAccumulator<Vector<double>> lanes[2];
  PairSums sums{{}, static_cast<double>(end - begin), kFormula == PairFormula::kLargest};
  double a_origin = 0;
  double b_origin = 0;
  for (int64_t next = begin; next < end;) {
    const Position at = problem.position(series, next);
    const int64_t count = smaller(smaller(kRun, end - next), problem.columns - at.column);
    const T* x = read_run(problem.x, at.in(problem.x), count, scratch[0]);
    const T* y = read_run(problem.y, at.in(problem.y), count, scratch[1]);
    if (is_moments(kFormula) && next == begin) {
      a_origin = pair_term<PlainMath, double>(kFormula, x[0], y[0]);
      b_origin = y[0];
    }
    constexpr int kStep = kLanes<float>;
    int64_t i = 0;
    for (; i + kStep <= count; i += kStep) {
      const DoubleSum::Halves xs = DoubleSum::load_widened(x + i);
      const DoubleSum::Halves ys = DoubleSum::load_widened(y + i);
      lanes[0].see(kFormula, xs.low, ys.low, a_origin, b_origin);
      lanes[1].see(kFormula, xs.high, ys.high, a_origin, b_origin);
    }
    for (; i < count; ++i) sums.see(kFormula, x[i], y[i], a_origin, b_origin);
    next += count;
  }
  const auto& [low, high] = lanes;
  sums.a += sum_of_lanes(low.a + high.a);
  if (sums.takes_largest) sums.b = larger<double>(sums.b, largest_lane(larger(low.b, high.b)));
  if (is_moments(kFormula)) {
    sums.b += sum_of_lanes(low.b + high.b);
    sums.aa += sum_of_lanes(low.aa + high.aa);
    sums.ab += sum_of_lanes(low.ab + high.ab);
    sums.bb += sum_of_lanes(low.bb + high.bb);
    sums.centre(a_origin, b_origin);
  }
  return sums;
}

template <class T, int kIndex = 0>
auto tile_function(PairFormula formula) -> decltype(&sum_tile<T, PairFormula::kSquared>) {
  constexpr auto kFormula = static_cast<PairFormula>(kIndex);
  if constexpr (kFormula != PairFormula::kResidualMoments) {
    if (formula != kFormula) return tile_function<T, kIndex + 1>(formula);
  }
  return sum_tile<T, kFormula>;
}

}  // namespace
}  // namespace DEVMETRICS_LEVEL

template <>
void pairwise_tiles<DEVMETRICS_LEVEL::kLevel>(const PairProblem& problem, int64_t begin,
                                              int64_t end, PairSums* sums) {
  using DEVMETRICS_LEVEL::tile_function;
  const auto sum_tile =
      (problem.in_double ? tile_function<double> : tile_function<float>)(problem.formula);
  const int64_t per_series = ceil_div(problem.length(), kStreamingTile);
  for (int64_t number = begin; number < end; ++number) {
    const int64_t first = number % per_series * kStreamingTile;
    sums[number] = sum_tile(problem, number / per_series, first,
                            smaller(first + kStreamingTile, problem.length()));
  }
}

}  // namespace devmetrics::kernels::cpu
