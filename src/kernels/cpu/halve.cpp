#include "kernels/cpu/read.h"
#include "kernels/cpu/tiles.h"

namespace devmetrics::kernels::cpu {
namespace DEVMETRICS_LEVEL {
namespace {

template <class T>
void halve(const HalveProblem& problem, int64_t begin, int64_t end) {
  const int64_t width = problem.width.size;
  const int64_t outputs = problem.width.outputs;
  const Buffer<T> scratch(width);
  const Buffer<T> padded(width + 2);  // the sum of the rows, with a place on either side
  T* const sum = padded.data() + 1;
  const auto weight = static_cast<T>(problem.weight());
  const bool is_usual = problem.depth.size == 1 && problem.height.size > 1 && width > 1 &&
                        problem.height.lead + problem.width.lead == 0;
  for (int64_t row = begin; row < end; ++row) {
    T* __restrict const out = static_cast<T*>(problem.out) + (row * outputs);
    if (is_usual) {  // in one loop, which keeps two streams from memory going
      const T* rows[2]{};
      int which = 0;
      problem.for_each_source_row(row, [&](int64_t offset) {
        rows[which] = read_run(problem.image, offset, width, which == 0 ? scratch.data() : sum);
        ++which;
      });
      const auto column = [&](int64_t i) { return (weight * rows[0][i]) + (weight * rows[1][i]); };
      for (int64_t i = 0; i < width / 2; ++i) out[i] = column(2 * i) + column((2 * i) + 1);
      if (2 * outputs > width) out[outputs - 1] = 2 * column(width - 1);
      continue;
    }
    for (int64_t i = -1; i < width; ++i) sum[i] = 0;
    problem.for_each_source_row(row, [&](int64_t offset) {
      const T* values = read_run(problem.image, offset, width, scratch.data());
      for (int64_t i = 0; i < width; ++i) sum[i] += weight * values[i];
    });
    sum[width] = sum[width - 1];
    const T* pairs = sum - problem.width.lead;
    for (int64_t i = 0; i < outputs; ++i) out[i] = pairs[2 * i] + pairs[(2 * i) + 1];
  }
}

}  // namespace
}  // namespace DEVMETRICS_LEVEL

template <>
void halve_rows<DEVMETRICS_LEVEL::kLevel>(const HalveProblem& problem, int64_t begin, int64_t end) {
  using DEVMETRICS_LEVEL::halve;
  (problem.in_double ? halve<double> : halve<float>)(problem, begin, end);
}

}  // namespace devmetrics::kernels::cpu
