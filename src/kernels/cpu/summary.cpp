#include "kernels/cpu/read.h"
#include "kernels/cpu/tiles.h"

namespace devmetrics::kernels::cpu {
namespace DEVMETRICS_LEVEL {
namespace {

template <class T>
Summary summarise(const SummaryProblem& problem, int64_t begin, int64_t end) {
  constexpr int64_t kRun = 2048;
  constexpr int kWays = 2;  // so that additions do not wait for each other
  alignas(kCacheLine) T scratch[kRun];
  Extremes<T> extremes[kWays];
  DoubleSum sums[kWays];
  Summary found;
  while (begin < end) {
    const Position at{begin / problem.columns, 0, 0, 0, begin % problem.columns};
    const int64_t count = smaller(smaller(kRun, end - begin), problem.columns - at.column);
    const T* values = read_run(problem.values, at.in(problem.values), count, scratch);
    int64_t i = 0;
    while (i + (kWays * kLanes<T>) <= count) {
      for (int way = 0; way < kWays; ++way, i += kLanes<T>) {
        extremes[way].see(load(values + i));
        sums[way].low += DoubleSum::load_half(values + i);
        if constexpr (kLanes<T> > DoubleSum::kHalf)
          sums[way].high += DoubleSum::load_half(values + i + DoubleSum::kHalf);
      }
    }
    for (; i < count; ++i) found.add({values[i], values[i], values[i]});
    begin += count;
  }
  for (int way = 0; way < kWays; ++way)
    found.add({sums[way].total(), extremes[way].min(), extremes[way].max()});
  return found;
}

}  // namespace
}  // namespace DEVMETRICS_LEVEL

template <>
Summary summarise_values<DEVMETRICS_LEVEL::kLevel>(const SummaryProblem& problem, int64_t begin,
                                                   int64_t end) {
  using DEVMETRICS_LEVEL::summarise;
  return (problem.in_double ? summarise<double> : summarise<float>)(problem, begin, end);
}

template <>
void sum_columns<DEVMETRICS_LEVEL::kLevel>(const ValuesProblem& problem, int64_t begin, int64_t end,
                                           double* out) {
  using namespace DEVMETRICS_LEVEL;  // NOLINT(google-build-using-namespace)
  constexpr int64_t kRun = 1024;
  alignas(kCacheLine) double scratch[kRun];
  const View& values = problem.values;
  const bool are_floats = is_dense(values, Dtype::kFloat);
  double samples = 0;
  double weights = 0;
  for (int64_t row = begin; row < end; ++row) {
    double weight = 1;
    if (problem.weights.data != nullptr)
      weight = *read_run(problem.weights, row * problem.weights.strides[0], 1, scratch);
    if (weight == 0) continue;
    samples += 1;
    weights += weight > 0 ? weight : __builtin_nan("");
    for (int64_t first = 0; first < problem.columns; first += kRun) {
      const int64_t count = smaller(kRun, problem.columns - first);
      const int64_t offset = Position{row, 0, 0, 0, first}.in(values);
      double* __restrict const sums = out + ValuesProblem::kResults + first;
      const auto add = [&](const auto* run) DEVMETRICS_INLINE_LAMBDA {
        for (int64_t i = 0; i < count; ++i) sums[i] += weight * run[i];
      };
      are_floats ? add(static_cast<const float*>(values.data) + offset)
                 : add(read_run(values, offset, count, scratch));
    }
  }
  out[ValuesProblem::kSamples] += samples;
  out[ValuesProblem::kWeight] += weights;
}

}  // namespace devmetrics::kernels::cpu
