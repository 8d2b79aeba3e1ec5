#include "kernels/cuda/read.cuh"
#include "kernels/cuda/reduce.cuh"

namespace devmetrics::kernels::cuda {
namespace {

constexpr int kThreads = 128;
constexpr int kTile = kThreads * 32;

template <class Reader>
__global__ void __launch_bounds__(kThreads, 4)
    pairwise_kernel(const __grid_constant__ PairProblem problem, PairSums* tiles) {
  const int64_t per_series = ceil_div(problem.length(), kTile);
  const auto read = [](const View& view, const Position& at) {
    return Reader::template at<double>(view, at.in(view));
  };
  for (int64_t number = blockIdx.x; number < problem.series * per_series; number += gridDim.x) {
    const int64_t series = number / per_series;
    const int64_t first = number % per_series * kTile;
    const Position origin = problem.position(series, first);
    const double b_origin = read(problem.y, origin);
    const double a_origin =
        pair_term<PlainMath>(problem.formula, read(problem.x, origin), b_origin);
    PairSums sums{{}, 0, problem.formula == PairFormula::kLargest};
    const int64_t end = smaller(first + kTile, problem.length());
#pragma unroll 2
    for (int64_t element = first + thread_index(); element < end; element += kThreads) {
      const Position at = problem.position(series, element);
      sums.see(problem.formula, read(problem.x, at), read(problem.y, at), a_origin, b_origin);
      sums.count += 1;
    }
    sums = group_total<kThreads>(sums, kThreads);
    if (thread_index() != 0) continue;
    if (is_moments(problem.formula)) sums.centre(a_origin, b_origin);
    tiles[number] = sums;
  }
}

/// A block for each series, so that the state needs no atomics.
__global__ void __launch_bounds__(kThreads, 4)
    fold_kernel(const __grid_constant__ PairProblem problem, const PairSums* tiles,
                const PairState state) {
  const int64_t per_series = ceil_div(problem.length(), kTile);
  for (int64_t series = blockIdx.x; series < problem.series; series += gridDim.x) {
    PairSums sums;
    for (int64_t tile = thread_index(); tile < per_series; tile += kThreads)
      sums.add(tiles[(series * per_series) + tile]);
    sums = group_total<kThreads>(sums, kThreads);
    if (thread_index() != 0) continue;
    if (sums.is_bad(problem.formula)) *state.fault = 1;
    state.add(series, sums);
  }
}

}  // namespace

int64_t pairwise_tiles(const PairProblem& problem) {
  return problem.series * ceil_div(problem.length(), kTile);
}

Error pairwise(const PairProblem& problem, PairSums* tiles, const PairState& state, void* stream) {
  const bool floats = problem.x.dtype == Dtype::kFloat && problem.y.dtype == Dtype::kFloat;
  const Error error = launch(floats ? pairwise_kernel<ReadAs<float>> : pairwise_kernel<ReadAny>,
                             pairwise_tiles(problem), kThreads, stream, problem, tiles);
  return error != nullptr
             ? error
             : launch(fold_kernel, problem.series, kThreads, stream, problem, tiles, state);
}

}  // namespace devmetrics::kernels::cuda
