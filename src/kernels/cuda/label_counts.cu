// Counts of multilabel input, and of scores by their side of a curve.
#include "kernels/cuda/read.cuh"
#include "kernels/cuda/reduce.cuh"

namespace devmetrics::kernels::cuda {
namespace {

constexpr int kMostPositions = 128;  // in a tile, so that a label's four counts fit one word
constexpr int kLabelsAtOnce = 1024;
constexpr int kSharedBins = 4096;

/// A block takes a tile of positions with all their labels.
__global__ void __launch_bounds__(kThreads, 4)
    multilabel_kernel(const __grid_constant__ DecisionProblem problem,
                      const __grid_constant__ LabelsState state, int tile_size) {
  __shared__ unsigned of_labels[kLabelsAtOnce];
  __shared__ unsigned of_positions[kMostPositions];  // 1 if a label counts, and 2 if one is wrong
  DecisionProblem binary = problem;
  binary.classes = 2;
  const bool along_labels = problem.y_pred.strides[1] < problem.y_pred.strides[kViewRank - 1];
  const int64_t total = problem.batch * problem.columns;
  for (int64_t first = int64_t{blockIdx.x} * tile_size; first < total;
       first += int64_t{gridDim.x} * tile_size) {
    const auto positions = static_cast<int>(smaller<int64_t>(tile_size, total - first));
    of_positions[thread_index()] = 0;
    for (int64_t start = 0; start < problem.classes; start += kLabelsAtOnce) {
      const auto labels =
          static_cast<int>(smaller<int64_t>(kLabelsAtOnce, problem.classes - start));
      for (int i = thread_index(); i < labels; i += kThreads) of_labels[i] = 0;
      __syncthreads();
      for (int i = thread_index(); i < labels * positions; i += kThreads) {
        const int label = along_labels ? i % labels : i / positions;
        const int own = along_labels ? i / labels : i % positions;
        const Position at{(first + own) / problem.columns, start + label, 0, 0,
                          (first + own) % problem.columns};
        const int faults = binary.decide(
            ReadAny::channel<double>(problem.y_pred, at.in(problem.y_pred)),
            ReadAny::channel<double>(problem.y, at.in(problem.y)),
            [&](int64_t predicted, int64_t actual) {
              const int64_t marks = (predicted & actual) | (predicted << 8) | (actual << 16);
              atomicAdd(of_labels + label, static_cast<unsigned>(marks) | (1U << 24));
              atomicOr(of_positions + own, predicted == actual ? 1U : 3U);
            });
        raise_faults(state.faults, faults);
      }
      __syncthreads();
      for (int i = thread_index(); i < labels; i += kThreads) {
#pragma unroll
        for (int kind = 0; kind < LabelCounts::kRows; ++kind) {
          const unsigned count = (of_labels[i] >> (8 * kind)) & 255;
          if (count > 0) add_to(state.counts + (kind * problem.classes) + start + i, count);
        }
      }
      __syncthreads();
    }
    const unsigned own = of_positions[thread_index()];
    const auto found = group_total<kThreads>(Doubles<2>{{own == 1 ? 1.0 : 0, own != 0 ? 1.0 : 0}});
    if (thread_index() != 0) continue;
    add_to(state.samples, static_cast<int64_t>(found.each[1]));
    if (state.matches == nullptr) continue;
    // These are whole numbers too, so their order changes nothing.
    atomicAdd(state.matches, found.each[0]);
    atomicAdd(state.matches + 1, found.each[1]);
  }
}

__global__ void __launch_bounds__(kThreads, 4)
    sides_kernel(const __grid_constant__ SidesProblem problem,
                 const __grid_constant__ SidesState state, int tile_size) {
  __shared__ unsigned shared[kSharedBins];
  const DecisionProblem& labels = problem.labels;
  const int64_t cells = 2 * problem.columns * problem.bins;
  const int shared_cells = cells <= kSharedBins ? static_cast<int>(cells) : 0;
  const int64_t total = problem.samples() * problem.columns;
  for (int64_t first = int64_t{blockIdx.x} * tile_size; first < total;
       first += int64_t{gridDim.x} * tile_size) {
    for (int i = thread_index(); i < shared_cells; i += kThreads) shared[i] = 0;
    __syncthreads();
    Doubles<1> samples{};
    for (int64_t i = first + thread_index(); i < smaller(first + tile_size, total); i += kThreads) {
      const int64_t sample = i / problem.columns;
      const int64_t column = i % problem.columns;
      const Position at{sample / labels.columns, column, 0, 0, sample % labels.columns};
      const auto target = ReadAny::channel<double>(labels.y, at.in(labels.y));
      const bool is_kept = target != labels.ignored && labels.is_label(target);
      const bool owns_target = !problem.is_multiclass || column == 0;
      const double score =
          is_kept ? ReadAny::channel<double>(labels.y_pred, at.in(labels.y_pred)) : 0;
      const double share = problem.bins > 0 && is_kept ? problem.share_of(score) : 0;
      const int faults = (score != score ? kNanPrediction : 0) |
                         (is_kept || target == labels.ignored ? 0 : kBadTarget) |
                         (share < 0 || share > 1 ? kBadPrediction : 0);
      raise_faults(state.faults, faults);
      samples.each[0] += owns_target && target != labels.ignored ? 1 : 0;
      if (problem.bins == 0) {
        state.scores[i] = score;
        if (owns_target)
          state.labels[problem.is_multiclass ? sample : i] =
              is_kept ? static_cast<int>(target) : -1;
      } else if (is_kept && faults == 0 &&
                 (!problem.is_multiclass || static_cast<double>(column) != labels.ignored)) {
        const int64_t cell = (2 * column * problem.bins) + problem.cell_of(share, target, column);
        shared_cells > 0 ? void(atomicAdd(shared + cell, 1U)) : add_to(state.counts + cell, 1);
      }
    }
    samples = group_total<kThreads>(samples);
    if (thread_index() == 0) add_to(state.samples, static_cast<int64_t>(samples.each[0]));
    for (int i = thread_index(); i < shared_cells; i += kThreads) {
      if (shared[i] > 0) add_to(state.counts + i, shared[i]);
    }
    __syncthreads();
  }
}

}  // namespace

Error count_labels(const DecisionProblem& problem, const LabelsState& state, void* stream) {
  static_assert(kMostPositions == kThreads);
  const auto tile_size =
      static_cast<int>(smaller<int64_t>(ceil_div(8192, problem.classes), kMostPositions));
  return launch<multilabel_kernel>(ceil_div(problem.batch * problem.columns, tile_size), kThreads,
                                   stream, problem, state, tile_size);
}

Error take_sides(const SidesProblem& problem, const SidesState& state, void* stream) {
  const int64_t total = problem.samples() * problem.columns;
  const auto tile_size =
      static_cast<int>(kThreads * smaller<int64_t>(ceil_div(total, 1 << 17), 64));
  return launch<sides_kernel>(ceil_div(total, tile_size), kThreads, stream, problem, state,
                              tile_size);
}

}  // namespace devmetrics::kernels::cuda
