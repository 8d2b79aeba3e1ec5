#pragma once

#include "kernels/common/ssim_formula.h"
#include "kernels/cuda/read.cuh"
#include "kernels/cuda/taps.cuh"
#include "kernels/cuda/tiling.cuh"

namespace devmetrics::kernels::cuda {

/// The first parameter of each SSIM kernel: the images, the window, and the tiles of the outputs.
template <class T, int Count>
struct Filter {
  SsimProblem problem;
  Tiling<T, IndexFor<Count>> tiling;
  Taps<T, Count> taps;
};

/// Launches a kernel whose first parameter is the Filter of `problem`.
template <class T, int Count, auto Kernel, class... Rest>
Error launch_filter(const SsimProblem& problem, void* stream, const Rest&... rest) {
  Filter<T, Count> filter{problem, Tiling<T, IndexFor<Count>>(problem), {}};
  if (const Error error = pack_taps(problem, stream, filter.taps)) return error;
  filter.problem.taps = nullptr;  // no use to a device
  const int64_t tiles = filter.tiling.count();
  return Count > 0 ? launch_blocks<Kernel>(tiles, Tile<T>::kThreads, stream, filter, rest...)
                   : launch<Kernel>(tiles, Tile<T>::kThreads, stream, filter, rest...);
}

/// Calls `visit(tile's number, this thread's column)` for each tile of this block. An unrolled
/// kernel has a block for each, as a loop would tie up registers.
template <class T, int Count, class Visit>
__device__ __forceinline__ void for_each_tile(const Filter<T, Count>& filter, Visit visit) {
  auto tile = static_cast<IndexFor<Count>>(blockIdx.x);
  do {
    visit(tile, filter.tiling.own_column(tile));
  } while (Count == 0 && (tile += gridDim.x) < filter.tiling.count());
}

template <class T>
__device__ __forceinline__ void add_weighted(Moments<T>& sum, T tap, const Moments<T>& value) {
  sum.s += tap * value.s;
  sum.d += tap * value.d;
  sum.ss += tap * value.ss;
  sum.dd += tap * value.dd;
}

/// out[i] += taps[first + k] * at(i + k) for `count` taps. `Count` is their number too, or 0.
template <int Count, class T, int Outputs, class At>
__device__ __forceinline__ void slide(AxisTaps<T> taps, int first, int count,
                                      Moments<T> (&out)[Outputs], At at) {
  if constexpr (Count > 0) {
#pragma unroll
    for (int j = 0; j < Outputs + Count - 1; ++j) {
      const Moments<T> value = at(j);
#pragma unroll
      for (int i = 0; i < Outputs; ++i) {
        if (j - i >= 0 && j - i < Count) add_weighted(out[i], taps[j - i], value);
      }
    }
  } else {
    T passing[Outputs] = {};  // passing[i] is the tap of output i, where its window reaches
#pragma unroll 1
    for (int j = 0; j < Outputs + count - 1; ++j) {
      const Moments<T> value = at(j);
#pragma unroll
      for (int i = Outputs - 1; i > 0; --i) passing[i] = passing[i - 1];
      passing[0] = j < count ? taps[first + j] : 0;
#pragma unroll
      for (int i = 0; i < Outputs; ++i) {
        // A tap of 0 would carry a NaN from outside the window.
        if (j - i >= 0 && j - i < count) add_weighted(out[i], passing[i], value);
      }
    }
  }
}

/// A bit for each of the 31 rows from `top` on, set if that row of the column holds zeros.
__device__ __forceinline__ unsigned zero_rows(const SsimProblem& problem, int top, int column) {
  const int end = smaller(static_cast<int>(problem.height.size) - top, 31);
  const unsigned outside = ~(~0U << larger(-top, 0)) | (~0U << end);
  return problem.width.is_zero<int>(column) ? ~0U : problem.height.mirrors ? 0 : outside;
}

/// The sum over the window's depth of at(slice), where `outside` stands for a slice of zeros.
template <class T, class At>
__device__ __forceinline__ Moments<T> through_depth(const Filter<T, 0>& filter, int64_t output,
                                                    const Moments<T>& outside, At at) {
  const Axis& depth = filter.problem.depth;
  Moments<T> sum{};
#pragma unroll 1
  for (int k = 0; k < depth.taps; ++k) {
    const int64_t slice = output + k - depth.padding;
    add_weighted(sum, filter.taps.deep(filter.problem)[k],
                 depth.is_zero(slice) ? outside : at(depth.reflect(slice)));
  }
  return sum;
}

template <class T>
struct alignas(16) Cell : Moments<T> {};

/// The block's shared memory. The odd width spreads a column over the banks.
template <class T>
__device__ __forceinline__ auto& shared_cells() {
  __shared__ Cell<T> cells[Tile<T>::kHeight][Tile<T>::kThreads + 1];
  return cells;
}

/// Filters four signals for this thread's run. `source.column(k)` gives what tap k across reads for
/// this thread's column: a function of the row, from the first that the tile reads, that returns
/// the signals filtered in depth. Every thread must call this, and pass a barrier before calling it
/// again.
template <class T, int Count, class Source>
__device__ __forceinline__ void filter_tile(const Filter<T, Count>& filter, Source& source,
                                            Moments<T> (&run)[Tile<T>::kRun]) {
  using Shape = Tile<T>;
  static_assert(Count <= Shape::kTapsAtOnce);
  auto& columns = shared_cells<T>();

  const AxisTaps<T> down = filter.taps.down(filter.problem);
  const AxisTaps<T> across = filter.taps.across(filter.problem);
  for (int first = 0; first < across.count; first += Shape::kTapsAtOnce) {
    if (first > 0) __syncthreads();
    Moments<T> column[Shape::kHeight] = {};
    slide<Count>(down, 0, down.count, column, source.column(first));
#pragma unroll
    for (int row = 0; row < Shape::kHeight; ++row) columns[row][thread_index()] = {column[row]};
    __syncthreads();

    const Cell<T>* row = &columns[Shape::run_row()][Shape::run_column()];
    slide<Count>(across, first, smaller(across.count - first, +Shape::kTapsAtOnce), run,
                 [row](int j) { return Cell<T>(row[j]); });
  }
}

/// filter_tile, then `visit(row, moments, fetch(row))` for each output in this thread's column,
/// whose rows count from its top. The runs pass through shared memory once more, so that
/// neighbouring threads get neighbouring columns and their accesses coalesce. `fetch` is apart so
/// that its loads need not queue behind stores.
template <class T, int Count, class Source, class Fetch, class Visit>
__device__ __forceinline__ void for_each_output(const Filter<T, Count>& filter,
                                                const TileColumn<IndexFor<Count>>& own,
                                                Source& source, Fetch fetch, Visit visit) {
  using Shape = Tile<T>;
  Moments<T> run[Shape::kRun] = {};
  filter_tile(filter, source, run);
  __syncthreads();
  auto& cells = shared_cells<T>();
#pragma unroll
  for (int i = 0; i < Shape::kRun; ++i) cells[Shape::run_row()][Shape::run_column() + i] = {run[i]};
  __syncthreads();

  constexpr int kAtOnce = Count > 0 ? Shape::kHeight : 1;
#pragma unroll 1
  for (int first = 0; first < own.rows; first += kAtOnce) {
    decltype(fetch(0)) fetched[kAtOnce];
#pragma unroll
    for (int i = 0; i < kAtOnce; ++i) fetched[i] = fetch(smaller(first + i, own.rows - 1));
#pragma unroll
    for (int i = 0; i < kAtOnce; ++i) {
      if (first + i < own.rows)
        visit(first + i, Cell<T>(cells[first + i][thread_index()]), fetched[i]);
    }
    if (Count > 0) break;
  }
  __syncthreads();
}

/// A thread's column of a dense array with an element for each output of a problem.
template <class Element, class Index>
class OutputColumn {
 public:
  __device__ __forceinline__ OutputColumn(void* array, const SsimProblem& problem,
                                          const TileColumn<Index>& own)
      : top_(static_cast<Element*>(array) + problem.index_of(own.start())),
        pitch_(static_cast<Index>(problem.width.outputs() * sizeof(Element))) {}

  __device__ __forceinline__ Element& operator[](Index row) const {
    return *stepped(top_, row, pitch_);
  }

 private:
  Element* top_;
  Index pitch_;
};

}  // namespace devmetrics::kernels::cuda
