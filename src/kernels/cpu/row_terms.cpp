#include "kernels/cpu/read.h"
#include "kernels/cpu/tiles.h"

namespace devmetrics::kernels::cpu {
namespace DEVMETRICS_LEVEL {
namespace {

template <RowTermsProblem::Term kTerm>
void terms_of(const RowTermsProblem& problem, int64_t begin, int64_t end, double* out) {
  constexpr int64_t kRun = 1024;
  alignas(kCacheLine) float scratch[2][kRun];
  for (int64_t row = begin; row < end; ++row) {
    RowSums<Vector<double>> low;
    RowSums<Vector<double>> high;
    RowSums<double> sums;
    for (int64_t first = 0; first < problem.columns; first += kRun) {
      const Position at{row, 0, 0, 0, first};
      const int64_t count = smaller(kRun, problem.columns - first);
      const float* x = read_run(problem.x, at.in(problem.x), count, scratch[0]);
      const float* y = read_run(problem.y, at.in(problem.y), count, scratch[1]);
      int64_t i = 0;
      for (; i + kLanes<float> <= count; i += kLanes<float>) {
        const DoubleSum::Halves xs = DoubleSum::load_widened(x + i);
        const DoubleSum::Halves ys = DoubleSum::load_widened(y + i);
        low.see(kTerm, xs.low, ys.low, problem.power);
        high.see(kTerm, xs.high, ys.high, problem.power);
      }
      for (; i < count; ++i) sums.see(kTerm, x[i], y[i], problem.power);
    }
    if (problem.columns >= kLanes<float>) {
      low.add(high);
      sums.add({sum_of_lanes(low.first), sum_of_lanes(low.xx), sum_of_lanes(low.yy),
                largest_lane(low.largest)});
    }
    out[row] = sums.result(kTerm, problem.power);
  }
}

}  // namespace
}  // namespace DEVMETRICS_LEVEL

template <>
void row_terms<DEVMETRICS_LEVEL::kLevel>(const RowTermsProblem& problem, int64_t begin, int64_t end,
                                         double* out) {
  using DEVMETRICS_LEVEL::terms_of;
  using enum RowTermsProblem::Term;
  (problem.term == kCosine      ? terms_of<kCosine>
   : problem.term == kEuclidean ? terms_of<kEuclidean>
   : problem.term == kChebyshev ? terms_of<kChebyshev>
   : problem.term == kMinkowski ? terms_of<kMinkowski>
                                : terms_of<kManhattan>)(problem, begin, end, out);
}

}  // namespace devmetrics::kernels::cpu
