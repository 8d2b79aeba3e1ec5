#include "kernels/cuda/chunks.cuh"
#include "kernels/cuda/reduce.cuh"

namespace devmetrics::kernels::cuda {
namespace {

/// One thread's share of a tile. All threads of a tile have the same origins.
struct Share : PairAccumulator<double> {
  int64_t takes_largest;

  __device__ __forceinline__ void add(const Share& other) {
    a += other.a;
    b = takes_largest != 0 ? larger(b, other.b) : b + other.b;
    aa += other.aa;
    ab += other.ab;
    bb += other.bb;
  }
};

/// Some pairs in a row of one series. Moments are taken about the first of them.
struct PairTile {
  PairFormula formula;
  int64_t series;
  int64_t first;
  int count;
  double x_origin;
  double y_origin;
  double a_origin;
};

/// Calls `read(tile, share)` for each tile of this block. Neighbouring blocks take the same pairs
/// by different formulas, so all but one of them find those in the cache.
template <class Reader, class Read>
__device__ __forceinline__ void sum_pair_tiles(const PairProblem& problem, PairSums* tiles,
                                               Read read) {
  const int64_t per_series = ceil_div(problem.length(), kTile);
  const int64_t all = problem.series * per_series * problem.formula_count;
  for (int64_t number = blockIdx.x; number < all; number += gridDim.x) {
    const int64_t place = number / problem.formula_count;
    const PairFormula formula = problem.formulas[number - (place * problem.formula_count)];
    PairTile tile{formula, place / per_series, place % per_series * kTile, 0, 0, 0, 0};
    tile.count = static_cast<int>(smaller<int64_t>(problem.length() - tile.first, kTile));
    if (is_moments(formula)) {
      const Position origin = problem.position(tile.series, tile.first);
      tile.x_origin = Reader::template at<double>(problem.x, origin.in(problem.x));
      tile.y_origin = Reader::template at<double>(problem.y, origin.in(problem.y));
      with_cheap_formula<PairFormula::kMoments>(formula, [&]<PairFormula Formula>() {
        tile.a_origin = pair_term<PlainMath>(Formula, tile.x_origin, tile.y_origin);
      });
    }
    const bool takes_largest = formula == PairFormula::kLargest;
    Share share{{}, takes_largest};
    read(tile, share);
    share = group_total<kThreads>(share);
    if (thread_index() != 0) continue;
    PairSums sums{share, static_cast<double>(tile.count), takes_largest};
    if (is_moments(formula)) sums.centre(tile.a_origin, tile.y_origin);
    tiles[number] = sums;
  }
}

/// Whether memory bounds the formula's speed: it has no division and no logarithm.
DEVMETRICS_INLINE constexpr bool is_cheap(PairFormula formula) {
  return formula <= PairFormula::kSigned || formula >= PairFormula::kLargest;
}

/// Calls `use<formula>()` for a cheap formula.
template <PairFormula Next = PairFormula::kSquared, class Use>
__device__ __forceinline__ void with_cheap_formula(PairFormula formula, Use use) {
  if constexpr (is_cheap(Next)) {
    if (formula == Next) return use.template operator()<Next>();
  }
  if constexpr (Next != PairFormula::kResidualMoments)
    with_cheap_formula<PairFormula{static_cast<int>(Next) + 1}>(formula, use);
}

/// For a cheap formula, and series that are evenly spaced values that fit a float.
template <class Reader>
__global__ void __launch_bounds__(kThreads, smaller(kBlocks<Reader>, 6))
    dense_pairs_kernel(const __grid_constant__ PairProblem problem, PairSums* tiles) {
  sum_pair_tiles<Reader>(problem, tiles, [&](const PairTile& tile, Share& share) {
    const Position start{0, tile.series, 0, 0, tile.first};
    for_each_chunk<kChunk<Reader>>(tile.count, kThreads, [&]<int Size>(const Chunk<Size>& chunk) {
      // The origins add nothing to any sum, so they can pad the last chunk.
      float x[Size];
      float y[Size];
      chunk.read(Reader(), problem.x, start.in(problem.x), problem.x.strides[4],
                 static_cast<float>(tile.x_origin), x);
      chunk.read(Reader(), problem.y, start.in(problem.y), problem.y.strides[4],
                 static_cast<float>(tile.y_origin), y);
      with_cheap_formula(tile.formula, [&]<PairFormula Formula>() {
#pragma unroll
        for (int slot = 0; slot < Size; ++slot)
          share.see(Formula, x[slot], y[slot], tile.a_origin, tile.y_origin);
      });
    });
  });
}

template <class Reader>
__global__ void __launch_bounds__(kThreads, 2)
    general_pairs_kernel(const __grid_constant__ PairProblem problem, PairSums* tiles) {
  sum_pair_tiles<Reader>(problem, tiles, [&](const PairTile& tile, Share& share) {
#pragma unroll 2
    for (int element = thread_index(); element < tile.count; element += kThreads) {
      const Position at = problem.position(tile.series, tile.first + element);
      share.see(tile.formula, Reader::template at<double>(problem.x, at.in(problem.x)),
                Reader::template at<double>(problem.y, at.in(problem.y)), tile.a_origin,
                tile.y_origin, problem.parameter);
    }
  });
}

Error sum_each_tile(const PairProblem& problem, PairSums* tiles, void* stream) {
  const auto run = [&]<auto Kernel>() {
    return launch<Kernel>(pairwise_tiles(problem), kThreads, stream, problem, tiles);
  };
  bool is_dense = problem.batch == 1 && !problem.in_double;
  for (int i = 0; i < problem.formula_count; ++i) is_dense &= is_cheap(problem.formulas[i]);
  if (is_dense) {
    return with_reader(problem.x, problem.y, [&]<class Reader>(Reader) {
      return run.template operator()<dense_pairs_kernel<Reader>>();
    });
  }
  const bool floats = problem.x.dtype == Dtype::kFloat && problem.y.dtype == Dtype::kFloat;
  return floats ? run.template operator()<general_pairs_kernel<ReadAs<float>>>()
                : run.template operator()<general_pairs_kernel<ReadAny>>();
}

/// A block for each series of each metric, so that the states need no atomics.
__global__ void __launch_bounds__(kThreads, 4)
    fold_pairs_kernel(const __grid_constant__ PairProblem problem, const PairSums* tiles,
                      const __grid_constant__ PairStates states) {
  const int64_t per_series = ceil_div(problem.length(), kTile);
  for (int64_t number = blockIdx.x; number < problem.series * states.count; number += gridDim.x) {
    const int64_t series = number / states.count;
    const PairState& state = states.each[number - (series * states.count)];
    PairSums sums;
    for (int64_t tile = thread_index(); tile < per_series; tile += kThreads)
      sums.add(tiles[(((series * per_series) + tile) * problem.formula_count) + state.formula]);
    sums = group_total<kThreads>(sums);
    if (thread_index() != 0) continue;
    if (sums.is_bad(problem.formulas[state.formula])) *state.fault = 1;
    state.add(series, sums);
  }
}

/// A warp for each sample, which gets a row of sums of its own.
__global__ void __launch_bounds__(kWarp, 4)
    signals_kernel(const __grid_constant__ SignalScoring scoring, const PairSums* tiles,
                   int64_t per_signal, double* rows) {
  for (int64_t sample = blockIdx.x; sample < scoring.samples; sample += gridDim.x) {
    double row[SignalScoring::kWidth]{};
    scoring.add_sample(row, [&](int64_t signal) {
      const PairSums* own = tiles + (((sample * scoring.signals) + signal) * per_signal);
      PairSums sums;
      for (int64_t tile = thread_index(); tile < per_signal; tile += kWarp) sums.add(own[tile]);
      return group_total<kWarp>(sums);
    });
    if (thread_index() != 0) continue;
#pragma unroll
    for (int i = 0; i < SignalScoring::kWidth; ++i)
      rows[(sample * SignalScoring::kWidth) + i] = row[i];
  }
}

}  // namespace

Error score_signals(const PairProblem& problem, const SignalScoring& scoring, PairSums* tiles,
                    double* rows, void* stream) {
  if (const Error error = sum_each_tile(problem, tiles, stream)) return error;
  return launch<signals_kernel>(scoring.samples, kWarp, stream, scoring,
                                static_cast<const PairSums*>(tiles),
                                ceil_div(problem.length(), kTile), rows);
}

int64_t pairwise_tiles(const PairProblem& problem) {
  return problem.series * ceil_div(problem.length(), kTile) * problem.formula_count;
}

Error pairwise(const PairProblem& problem, PairSums* tiles, const PairStates& states,
               void* stream) {
  if (const Error error = sum_each_tile(problem, tiles, stream)) return error;
  return launch<fold_pairs_kernel>(problem.series * states.count, kThreads, stream, problem, tiles,
                                   states);
}

}  // namespace devmetrics::kernels::cuda
