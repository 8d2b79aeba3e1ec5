// Sums of values and of terms of rows, and the launch that adds any tiles' sums to a state.
#include "kernels/cuda/read.cuh"
#include "kernels/cuda/reduce.cuh"

namespace devmetrics::kernels::cuda {
namespace {

struct Folded {
  double value;
  SumTarget::Kind kind;
  int unused = 0;

  __device__ __forceinline__ void add(const Folded& other) {
    value = SumTarget{nullptr, 0, 0, kind}.combined(value, other.value);
  }
};

/// A warp for each column.
__global__ void __launch_bounds__(kThreads)
    fold_sums_kernel(const __grid_constant__ TileSumsFold fold) {
  constexpr int kWarps = kThreads / kWarp;
#pragma unroll 1
  for (int which = 0; which < fold.count; ++which) {
    const SumTarget& target = fold.targets[which];
    const double none = target.kind == SumTarget::Kind::kLeast      ? INFINITY
                        : target.kind == SumTarget::Kind::kGreatest ? -INFINITY
                                                                    : 0;
    for (int64_t first = int64_t{blockIdx.x} * kWarps; first < target.count;
         first += int64_t{gridDim.x} * kWarps) {
      const int64_t cell = first + (thread_index() / kWarp);
      Folded own{none, target.kind};
      for (int64_t tile = thread_index() % kWarp; cell < target.count && tile < fold.tile_count;
           tile += kWarp)
        own.add({fold.tiles[(tile * fold.width) + target.first + cell], target.kind});
      own = group_total<kThreads>(own, kWarp);
      if (cell < target.count && thread_index() % kWarp == 0) target.add(cell, own.value);
    }
  }
}

struct ValueSums {
  double samples;
  double weight;
  double result;
  double poison;  ///< NaN after a bad value.
  double sign;    ///< Of an extreme, which is kept as a maximum; 0 for a sum.

  __device__ __forceinline__ void add(const ValueSums& other) {
    samples += other.samples;
    weight += other.weight;
    result = sign == 0 ? result + other.result : larger(result, other.result);
    poison += other.poison;
  }
};

/// `lanes` neighbouring threads share each result of each tile.
__global__ void __launch_bounds__(kThreads, 4)
    values_kernel(const __grid_constant__ ValuesProblem problem, int64_t tile_count, int lanes,
                  double* tiles) {
  using Reduction = ValuesProblem::Reduction;
  const int64_t results = problem.results();
  const int at_once = kThreads / lanes;
  const int64_t blocks = ceil_div(results, at_once);
  const double sign = problem.reduction == Reduction::kLeast      ? -1
                      : problem.reduction == Reduction::kGreatest ? 1
                                                                  : 0;
  const int64_t inner = problem.columns / results;
  const int64_t length = problem.rows * inner;
  const int64_t each = ceil_div(length, tile_count);
  for (int64_t number = blockIdx.x; number < tile_count * blocks; number += gridDim.x) {
    const int64_t tile = number / blocks;
    const int64_t result = (number % blocks * at_once) + (thread_index() / lanes);
    const int64_t end = result < results ? smaller((tile + 1) * each, length) : 0;
    ValueSums sums{0, 0, sign == 0 ? 0 : -static_cast<double>(INFINITY), 0, sign};
    for (int64_t i = (tile * each) + (thread_index() % lanes); i < end; i += lanes) {
      const Position at{inner == 1 ? i : i / inner, 0, 0, 0, inner == 1 ? result : i % inner};
      const double weight = problem.weights.data == nullptr
                                ? 1
                                : ReadAny::channel<double>(problem.weights, at.in(problem.weights));
      if (weight == 0) continue;
      const auto value = ReadAny::channel<double>(problem.values, at.in(problem.values));
      const double term = problem.reduction == Reduction::kSumsOfLogs ? log(value) : value;
      const double is_first = at.column == 0 ? 1 : 0;
      sums.add({is_first, is_first * weight, (sign == 0 ? weight : sign) * term,
                weight > 0 ? (0 * weight) + (0 * value) : NAN, sign});
    }
    sums = group_total<kThreads>(sums, lanes);
    if (result >= results || thread_index() % lanes != 0) continue;
    double* const row = tiles + (tile * (ValuesProblem::kResults + results));
    row[ValuesProblem::kResults + result] = (sign < 0 ? -sums.result : sums.result) + sums.poison;
    if (result != 0) continue;
    row[ValuesProblem::kSamples] = sums.samples;
    row[ValuesProblem::kWeight] = sums.weight;
  }
}

/// `lanes` neighbouring threads share a row.
template <class Reader>
__global__ void __launch_bounds__(kThreads, 4)
    row_terms_kernel(const __grid_constant__ RowTermsProblem problem, int64_t tile_count, int lanes,
                     double* tiles) {
  const int64_t each = ceil_div(problem.rows, tile_count);
  for (int64_t tile = blockIdx.x; tile < tile_count; tile += gridDim.x) {
    const int64_t end = smaller((tile + 1) * each, problem.rows);
    Doubles<2> total{};
    for (int64_t first = tile * each; first < end; first += kThreads / lanes) {
      const int64_t row = first + (thread_index() / lanes);
      RowSums<double> sums;
#pragma unroll 2
      for (int64_t i = thread_index() % lanes; row < end && i < problem.columns; i += lanes) {
        const Position at{row, 0, 0, 0, i};
        sums.see(problem.term, Reader::template at<float>(problem.x, at.in(problem.x)),
                 Reader::template at<float>(problem.y, at.in(problem.y)), problem.power);
      }
      sums = group_total<kThreads>(sums, lanes);
      if (row < end && thread_index() % lanes == 0)
        total.add({{1, sums.result(problem.term, problem.power)}});
    }
    total = group_total<kThreads>(total);
    if (thread_index() != 0) continue;
    tiles[2 * tile] = total.each[0];
    tiles[(2 * tile) + 1] = total.each[1] + (0 * total.each[1]);
  }
}

}  // namespace

Error fold_sums(const TileSumsFold& fold, void* stream) {
  return launch<fold_sums_kernel>(ceil_div(fold.width, kThreads / kWarp), kThreads, stream, fold);
}

Error sum_values(const ValuesProblem& problem, int64_t tile_count, double* tiles, void* stream) {
  const int lanes = problem.results() >= kWarp ? 1 : kThreads;
  return launch<values_kernel>(tile_count * ceil_div(problem.results(), kThreads / lanes), kThreads,
                               stream, problem, tile_count, lanes, tiles);
}

Error sum_row_terms(const RowTermsProblem& problem, int64_t tile_count, double* tiles,
                    void* stream) {
  const int lanes = problem.columns >= 64 * kThreads ? kThreads
                    : problem.columns >= kWarp       ? kWarp
                                                     : 1;
  const bool floats = problem.x.dtype == Dtype::kFloat && problem.y.dtype == Dtype::kFloat;
  const auto run = [&]<class Reader>(Reader) {
    return launch<row_terms_kernel<Reader>>(tile_count, kThreads, stream, problem, tile_count,
                                            lanes, tiles);
  };
  return floats ? run(ReadAs<float>()) : run(ReadAny());
}

}  // namespace devmetrics::kernels::cuda
