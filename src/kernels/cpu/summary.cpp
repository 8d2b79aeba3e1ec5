#include "kernels/cpu/read.h"
#include "kernels/cpu/tiles.h"

namespace devmetrics::kernels::cpu {
namespace DEVMETRICS_LEVEL {
namespace {

template <class T>
Summary summary_of_run(const T* values, int64_t count) {
  constexpr int kHalf = DoubleSum::kHalf;
  Summary found;
  int64_t i = 0;
  if (count >= 2 * kLanes<T>) {
    Extremes<T> extremes;
    Vector<double> low{};
    Vector<double> high{};
    for (; i + (2 * kLanes<T>) <= count; i += 2 * kLanes<T>) {
      const T* const even = values + i;
      const T* const odd = even + kLanes<T>;
      __builtin_prefetch(even + (32 * kLanes<T>));
      __builtin_prefetch(odd + (32 * kLanes<T>));
      extremes.least = Lanewise::min(extremes.least, Lanewise::min(load(even), load(odd)));
      extremes.greatest = Lanewise::max(extremes.greatest, Lanewise::max(load(even), load(odd)));
      low += DoubleSum::load_half(even) + DoubleSum::load_half(odd);
      if constexpr (kLanes<T> > kHalf)
        high += DoubleSum::load_half(even + kHalf) + DoubleSum::load_half(odd + kHalf);
    }
    found = {sum_of_lanes(low + high), extremes.min(), extremes.max()};
  }
  for (; i < count; ++i) found.add({values[i], values[i], values[i]});
  return found;
}

template <class T>
Summary summarise(const SummaryProblem& problem, int64_t begin, int64_t end) {
  constexpr int64_t kRun = 2048;
  alignas(kCacheLine) T scratch[kRun];
  Summary found;
  while (begin < end) {
    const Position at{begin / problem.columns, 0, 0, 0, begin % problem.columns};
    const bool is_in_place =
        is_dense(problem.values, sizeof(T) == sizeof(float) ? Dtype::kFloat : Dtype::kDouble);
    const int64_t count =
        smaller(smaller(is_in_place ? end : kRun, end - begin), problem.columns - at.column);
    found.add(
        summary_of_run(read_run(problem.values, at.in(problem.values), count, scratch), count));
    begin += count;
  }
  return found;
}

/// `sum_columns` for one column with weights, where lanes are rows.
void sum_weighted_column(ValuesProblem problem, int64_t begin, int64_t end, double* out) {
  using V = Vector<double>;
  constexpr int64_t kRun = 1024;
  alignas(kCacheLine) double scratch[2][kRun];
  problem.values.strides[kViewRank - 1] = problem.values.strides[0];
  problem.weights.strides[kViewRank - 1] = problem.weights.strides[0];
  V samples{};
  V total_weight{};
  V total{};
  for (; begin < end; begin += kRun) {
    const int count = static_cast<int>(smaller(kRun, end - begin));
    const auto run = [&](const View& view, double* room) {
      return read_run(view, begin * view.strides[0], count, room);
    };
    const double* const values = run(problem.values, scratch[0]);
    const double* const weights = run(problem.weights, scratch[1]);
    for (int i = 0; i < count; i += kLanes<double>) {
      const V weight = load_first(weights + i, count - i);
      samples += weight != 0 ? V{} + 1 : V{};
      total_weight += weight >= 0 ? weight : V{} + __builtin_nan("");
      total += weight != 0 ? weight * load_first(values + i, count - i) : V{};
    }
  }
  out[ValuesProblem::kSamples] += sum_of_lanes(samples);
  out[ValuesProblem::kWeight] += sum_of_lanes(total_weight);
  out[ValuesProblem::kResults] += sum_of_lanes(total);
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
  if (problem.columns == 1 && problem.weights.data != nullptr)
    return sum_weighted_column(problem, begin, end, out);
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
