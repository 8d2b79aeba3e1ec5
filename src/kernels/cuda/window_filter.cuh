#pragma once

#include "kernels/common/ssim.h"
#include "kernels/common/ssim_formula.h"
#include "kernels/cuda/launch.cuh"

namespace devmetrics::kernels::cuda {

/// A block filters one tile. First each thread filters a column down, straight from global memory
/// and into shared memory; then each filters a run of one row across. Both keep all their outputs
/// in registers, so that one load feeds many multiply-adds.
template <class T>
struct Tile {
  static constexpr int kThreads = 128;  ///< Also the columns in shared memory.
  static constexpr int kHeight = 64 / sizeof(T);
  static constexpr int kWidth = 112;
  static constexpr int kRun = kWidth * kHeight / kThreads;
  static constexpr int kTapsAtOnce = kThreads - kWidth + 1;  ///< Wider windows go in pieces.

  int64_t image;
  int64_t channel;
  int64_t slice;
  int64_t top;
  int64_t left;

  /// Where this thread's run starts. Neighbouring threads differ in row, and so in bank.
  __device__ __forceinline__ static int run_row() { return thread_index() % kHeight; }
  __device__ __forceinline__ static int run_column() { return thread_index() / kHeight * kRun; }
};

template <class T>
struct Tiling {
  int64_t channels;
  int64_t slices;
  int64_t down;
  int64_t across;

  DEVMETRICS_INLINE explicit Tiling(const SsimProblem& problem)
      : channels(problem.channels),
        slices(problem.depth.outputs()),
        down(ceil_div(problem.height.outputs(), Tile<T>::kHeight)),
        across(ceil_div(problem.width.outputs(), Tile<T>::kWidth)) {}

  DEVMETRICS_INLINE int64_t per_image() const { return channels * slices * down * across; }

  __device__ __forceinline__ Tile<T> tile(int64_t number) const {
    const auto take = [&](int64_t count) {
      const int64_t index = number % count;
      number /= count;
      return index;
    };
    const int64_t left = take(across) * Tile<T>::kWidth;
    const int64_t top = take(down) * Tile<T>::kHeight;
    const int64_t slice = take(slices);
    const int64_t channel = take(channels);
    return {number, channel, slice, top, left};
  }
};

template <class T>
__device__ __forceinline__ void add_weighted(Moments<T>& sum, T tap, const Moments<T>& value) {
  sum.s += tap * value.s;
  sum.d += tap * value.d;
  sum.ss += tap * value.ss;
  sum.dd += tap * value.dd;
}

/// out[i] += taps[k] * at(i + k) for every tap. `Count` is their number, or 0 if only `count` is.
template <int Count, class T, int Outputs, class At>
__device__ __forceinline__ void slide(const T* taps, int count, Moments<T> (&out)[Outputs], At at) {
  if constexpr (Count > 0) {
    T half[(Count / 2) + 1];
#pragma unroll
    for (int k = 0; k <= Count / 2; ++k) half[k] = taps[k];
#pragma unroll
    for (int j = 0; j < Outputs + Count - 1; ++j) {
      const Moments<T> value = at(j);
#pragma unroll
      for (int i = 0; i < Outputs; ++i) {
        const int k = j - i;
        if (k >= 0 && k < Count) add_weighted(out[i], half[smaller(k, Count - 1 - k)], value);
      }
    }
  } else {
    T passing[Outputs] = {};  // passing[i] is taps[j - i], or 0
#pragma unroll 1
    for (int j = 0; j < Outputs + count - 1; ++j) {
      const Moments<T> value = at(j);
#pragma unroll
      for (int i = Outputs - 1; i > 0; --i) passing[i] = passing[i - 1];
      passing[0] = j < count ? taps[j] : 0;
#pragma unroll
      for (int i = 0; i < Outputs; ++i) add_weighted(out[i], passing[i], value);
    }
  }
}

template <class T>
struct alignas(16) Cell : Moments<T> {};

/// The block's shared memory. The odd width spreads a column over the banks.
template <class T>
__device__ __forceinline__ auto& shared_cells() {
  __shared__ Cell<T> cells[Tile<T>::kHeight][Tile<T>::kThreads + 1];
  return cells;
}

/// Filters four signals for this thread's run. `source.column(x)` gives a function of the row that
/// returns them, filtered in depth; both count from the first that the tile reads. Every thread
/// must call this, and pass a barrier before calling it again.
template <int Count, class T, class Source>
__device__ __forceinline__ void filter_tile(const SsimProblem& problem, Source& source,
                                            Moments<T> (&run)[Tile<T>::kRun]) {
  using Shape = Tile<T>;
  static_assert(Count <= Shape::kTapsAtOnce);
  auto& columns = shared_cells<T>();

  const T* down = static_cast<const T*>(problem.taps) + problem.depth.taps;
  const T* across = down + problem.height.taps;
  const int across_count = Count > 0 ? Count : problem.width.taps;
  for (int first = 0; first < across_count; first += Shape::kTapsAtOnce) {
    if (first > 0) __syncthreads();
    Moments<T> column[Shape::kHeight] = {};
    slide<Count>(down, problem.height.taps, column, source.column(first + thread_index()));
#pragma unroll
    for (int row = 0; row < Shape::kHeight; ++row) columns[row][thread_index()] = {column[row]};
    __syncthreads();

    const Cell<T>* row = &columns[Shape::run_row()][Shape::run_column()];
    slide<Count>(across + first, smaller(across_count - first, +Shape::kTapsAtOnce), run,
                 [row](int j) { return Cell<T>(row[j]); });
  }
}

/// filter_tile, then `visit(position, moments)` for each output. The runs pass through shared
/// memory once more, so that neighbouring threads get neighbouring columns and their accesses
/// coalesce.
template <int Count, class T, class Source, class Visit>
__device__ __forceinline__ void for_each_output(const SsimProblem& problem, const Tile<T>& tile,
                                                Source& source, Visit visit) {
  using Shape = Tile<T>;
  Moments<T> run[Shape::kRun] = {};
  filter_tile<Count>(problem, source, run);
  __syncthreads();
  auto& cells = shared_cells<T>();
#pragma unroll
  for (int i = 0; i < Shape::kRun; ++i) cells[Shape::run_row()][Shape::run_column() + i] = {run[i]};
  __syncthreads();
  const int64_t column = tile.left + thread_index();
  if (thread_index() < Shape::kWidth && column < problem.width.outputs()) {
    const int rows =
        static_cast<int>(smaller<int64_t>(problem.height.outputs() - tile.top, Shape::kHeight));
#pragma unroll 4
    for (int row = 0; row < rows; ++row) {
      visit(Position{tile.image, tile.channel, tile.slice, tile.top + row, column},
            Cell<T>(cells[row][thread_index()]));
    }
  }
  __syncthreads();
}

/// Launches a kernel whose first two parameters are `problem` and the tiling of `shape`.
template <class T, class Kernel, class Problem, class... Rest>
Error launch_tiles(Kernel kernel, const SsimProblem& shape, void* stream, const Problem& problem,
                   const Rest&... rest) {
  const Tiling<T> tiling(shape);
  return launch(kernel, shape.batch * tiling.per_image(), Tile<T>::kThreads, stream, problem,
                tiling, rest...);
}

}  // namespace devmetrics::kernels::cuda
