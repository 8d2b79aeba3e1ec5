#include "kernels/cuda/chunks.cuh"
#include "kernels/cuda/reduce.cuh"

namespace devmetrics::kernels::cuda {
namespace {

constexpr int kRounds = 16;  // of samples in a tile, to pay for its shared counts
constexpr int kSharedCells = 4096;

/// `Lanes` neighbouring threads share a sample, and the first of them gets its prediction.
template <class T, class Reader, int Lanes>
__device__ __forceinline__ double predict(const DecisionProblem& problem, int64_t offset,
                                          double target) {
  const auto score_of = [&](int64_t index) {
    return Reader::template at<T>(problem.y_pred, offset + (index * problem.y_pred.strides[1]));
  };
  if (problem.input != DecisionProblem::Input::kScores) return score_of(0);
  constexpr T kNever = -static_cast<T>(INFINITY);
  const bool ranks = problem.top_k > 0;
  const int wanted = ranks && problem.is_label(target) ? static_cast<int>(target) : 0;
  T best = ranks ? score_of(wanted) : kNever;
  int found = 0;  // the best class, or the target's rank
  bool has_nan = false;
  for_each_chunk<kChunk<Reader>>(problem.classes, Lanes, [&]<int Size>(const Chunk<Size>& chunk) {
    T scores[Size];
    chunk.read(Reader(), problem.y_pred, offset, problem.y_pred.strides[1], kNever, scores);
    const auto first = static_cast<int>(chunk.first);
#pragma unroll
    for (const T score : scores) has_nan |= score != score;
    if (ranks) {
#pragma unroll
      for (int slot = 0; slot < Size; ++slot) {
        const bool wins_tie = chunk.index(slot) < wanted - first;
        found += (scores[slot] > best) | ((scores[slot] == best) & wins_tie);
      }
      return;
    }
    int best_slot = -1;
#pragma unroll
    for (int slot = 0; slot < Size; ++slot) {
      if (scores[slot] > best) best_slot = slot;
      best = fmax(best, scores[slot]);
    }
    if (best_slot >= 0) found = first + chunk.index(best_slot);
  });
  int nans = has_nan;
  for (int distance = Lanes / 2; distance > 0; distance /= 2) {
    const T their_best = __shfl_down_sync(~0U, best, distance);
    const int theirs = __shfl_down_sync(~0U, found, distance);
    nans |= __shfl_down_sync(~0U, nans, distance);
    if (ranks) {
      found += theirs;
    } else if (their_best > best || (their_best == best && theirs < found)) {
      best = their_best;
      found = theirs;
    }
  }
  if (nans != 0) return NAN;
  return found;
}

/// What a block counts in its shared memory, and later spreads to the tables that follow from it.
/// The others are too large for that, and get each sample directly.
struct BlockCounts {
  Counter counter;
  int cells;
  bool serves_all;

  static BlockCounts of(const DecisionProblem& problem) {
    Counter counter = problem.counter;
    while (problem.cells(counter) > kSharedCells) {
      if (counter == Counter::kRanks) return {Counter::kCorrect, 1, false};
      counter = counter == Counter::kMatrix ? Counter::kPerClass : Counter::kCorrect;
    }
    return {counter, static_cast<int>(problem.cells(counter)), counter == problem.counter};
  }

  __device__ __forceinline__ bool serves(const DecisionTable& table) const {
    return table.counter <= counter;
  }
};

template <class T, class Reader, int Lanes>
__global__ void __launch_bounds__(kThreads, kBlocks<Reader>)
    decisions_kernel(const __grid_constant__ DecisionProblem problem,
                     const __grid_constant__ DecisionTables tables, const BlockCounts block,
                     int rounds) {
  constexpr int kAtOnce = kThreads / Lanes;
  __shared__ unsigned cells[kSharedCells + 2];  // then the samples, and the faults
  const int64_t total = problem.batch * problem.columns;
  const int64_t tile_size = int64_t{rounds} * kAtOnce;
  for (int64_t first = blockIdx.x * tile_size; first < total; first += gridDim.x * tile_size) {
    for (int i = thread_index(); i < block.cells + 2; i += kThreads) cells[i] = 0;
    __syncthreads();
    unsigned samples = 0;
    for (int round = 0; round < rounds; ++round) {
      const int64_t wanted = first + (round * kAtOnce) + (thread_index() / Lanes);
      const int64_t sample = smaller(wanted, total - 1);  // every lane must reach the shuffles
      const Position at{sample / problem.columns, 0, 0, 0, sample % problem.columns};
      const auto target = ReadAny::at<double>(problem.y, at.in(problem.y));
      const double prediction = predict<T, Reader, Lanes>(problem, at.in(problem.y_pred), target);
      if (wanted >= total || thread_index() % Lanes != 0) continue;
      const int fault = problem.decide(prediction, target, [&](int64_t predicted, int64_t actual) {
        ++samples;
        problem.tally(block.counter, predicted, actual,
                      [&](int64_t cell) { atomicAdd(cells + cell, 1U); });
#pragma unroll 1
        for (int i = 0; !block.serves_all && i < tables.count; ++i) {
          const DecisionTable& table = tables.each[i];
          if (block.serves(table)) continue;
          problem.tally(table.counter, predicted, actual, [&](int64_t cell) {
            problem.spread(table.counter, cell, table,
                           [&](int64_t own) { add_to(table.counts + own, 1); });
          });
        }
      });
      if (fault != 0) atomicOr(cells + block.cells + 1, static_cast<unsigned>(fault));
    }
    if (samples > 0) atomicAdd(cells + block.cells, samples);
    __syncthreads();
    for (int cell = thread_index(); cell < block.cells; cell += kThreads) {
#pragma unroll 1
      for (int i = 0; cells[cell] > 0 && i < tables.count; ++i) {
        const DecisionTable& table = tables.each[i];
        if (!block.serves(table)) continue;
        problem.spread(block.counter, cell, table,
                       [&](int64_t own) { add_to(table.counts + own, cells[cell]); });
      }
    }
    if (thread_index() < tables.count) {
      const DecisionTable& table = tables.each[thread_index()];
      add_to(table.samples, cells[block.cells]);
      raise_faults(table.faults, cells[block.cells + 1]);
    }
    __syncthreads();
  }
}

}  // namespace

Error count_decisions(const DecisionProblem& problem, const DecisionTables& tables, void* stream) {
  // Neighbouring threads should read neighbouring scores.
  const bool by_warp = problem.input == DecisionProblem::Input::kScores &&
                       problem.classes >= kWarp &&
                       problem.y_pred.strides[1] < problem.y_pred.strides[kViewRank - 1];
  const int64_t steps =
      ceil_div(problem.batch * problem.columns, by_warp ? kThreads / kWarp : kThreads);
  const int rounds = static_cast<int>(smaller<int64_t>(ceil_div(steps, 1024), kRounds));
  const BlockCounts block = BlockCounts::of(problem);
  const auto run = [&]<class T, class Reader>() {
    const int64_t tiles = ceil_div(steps, rounds);
    if (by_warp)
      return launch<decisions_kernel<T, Reader, kWarp>>(tiles, kThreads, stream, problem, tables,
                                                        block, rounds);
    return launch<decisions_kernel<T, Reader, 1>>(tiles, kThreads, stream, problem, tables, block,
                                                  rounds);
  };
  if (problem.in_double) return run.template operator()<double, ReadAny>();
  return with_reader(problem.y_pred, problem.y_pred, [&]<class Reader>(Reader) {
    return run.template operator()<float, Reader>();
  });
}

}  // namespace devmetrics::kernels::cuda
