#pragma once

#include <type_traits>

#include "kernels/common/ssim.h"
#include "kernels/cuda/launch.cuh"

// Which outputs of an image each block and thread of the SSIM kernels takes.
namespace devmetrics::kernels::cuda {

/// Kernels that are unrolled for `Count` taps count in 32 bits. The general ones have a Count of 0.
template <int Count>
using IndexFor = std::conditional_t<(Count > 0), int, int64_t>;

/// Divides numbers that are not negative.
template <class Index>
struct Divisor {
  Index value;

  explicit Divisor(int64_t divisor) : value(divisor) {}
  __device__ __forceinline__ Index quotient(Index number) const { return number / value; }
};

/// By a multiplication and a shift (Granlund and Montgomery, 1994): a GPU has no integer divider.
template <>
struct Divisor<int> {
  int value;
  int shift = 0;
  unsigned multiplier;

  explicit Divisor(int64_t divisor) : value(static_cast<int>(divisor)) {
    while (int64_t{1} << shift < divisor) ++shift;
    multiplier = static_cast<unsigned>(((((int64_t{1} << shift) - divisor) << 32) / divisor) + 1);
  }

  __device__ __forceinline__ int quotient(int number) const {
    return static_cast<int>((__umulhi(number, multiplier) + number) >> shift);
  }
};

/// A block filters one tile. First each thread filters a column down, straight from global memory
/// and into shared memory; then each filters a run of one row across. Both keep all their outputs
/// in registers, so that one load feeds many multiply-adds.
template <class T>
struct Tile {
  static constexpr int kThreads = 128;  ///< Also the columns in shared memory.
  static constexpr int kHeight = 64 / sizeof(T);
  static constexpr int kWidth = 112;
  static constexpr int kRun = kWidth * kHeight / kThreads;
  static constexpr int kRuns = kWidth / kRun;                ///< In a row.
  static constexpr int kTapsAtOnce = kThreads - kWidth + 1;  ///< Wider windows go in pieces.

  /// Where this thread's run starts. Neighbouring threads differ in row, and so in bank.
  __device__ __forceinline__ static int run_row() { return thread_index() % kHeight; }
  __device__ __forceinline__ static int run_column() { return thread_index() / kHeight * kRun; }
};

/// The column of a tile that one thread has, as a position among the outputs.
template <class Index>
struct TileColumn {
  Index image;
  Index channel;
  Index slice;
  Index top;
  Index column;
  Index middle;  ///< A column near the tile's middle, the same for all threads in this band.
  int rows;      ///< How many outputs it has. In a gap or past the last band, it has none.

  __device__ __forceinline__ Position at(Index row, Index in_column) const {
    return {image, channel, slice, row, in_column};
  }

  __device__ __forceinline__ Position start() const { return at(top, column); }
};

/// Each channel is cut into bands of a tile's height, which are laid end to end and cut into tiles.
/// So a tile takes several bands of a narrow image, and only a channel's last tile has columns to
/// spare. After each band comes a gap, in which threads read the pixels that its last windows need.
/// A band with its gap is a whole number of runs.
template <class T, class Index = int64_t>
class Tiling {
 public:
  using Shape = Tile<T>;

  explicit Tiling(const SsimProblem& problem)
      : height_(static_cast<Index>(problem.height.outputs())),
        width_(static_cast<Index>(problem.width.outputs())),
        channels_(problem.channels),
        bands_of_slice_(ceil_div(height_, Shape::kHeight)),
        bands_(static_cast<Index>(problem.depth.outputs() * bands_of_slice_.value)),
        runs_of_band_(
            ceil_div(width_ + smaller(problem.width.taps, +Shape::kTapsAtOnce) - 1, Shape::kRun)),
        tiles_of_channel_(ceil_div(
            ((bands_ - 1) * runs_of_band_.value) + ceil_div(width_, Shape::kRun), Shape::kRuns)),
        count_(static_cast<Index>(problem.batch * per_image())) {}

  int64_t per_image() const { return channels_.value * tiles_of_channel_.value; }
  DEVMETRICS_INLINE Index count() const { return count_; }

  __device__ __forceinline__ TileColumn<Index> own_column(Index tile) const {
    const Index plane = tiles_of_channel_.quotient(tile);
    const Index image = channels_.quotient(plane);
    const Index first_run = (tile - (plane * tiles_of_channel_.value)) * Shape::kRuns;
    const Index wanted_band = runs_of_band_.quotient(first_run + (thread_index() / Shape::kRun));
    const Index left = (first_run - (wanted_band * runs_of_band_.value)) * Shape::kRun;
    const Index band = smaller(wanted_band, bands_ - 1);
    const Index slice = std::is_same_v<Index, int> ? 0 : bands_of_slice_.quotient(band);
    const Index top = (band - (slice * bands_of_slice_.value)) * Shape::kHeight;
    const Index column = left + thread_index();
    const bool has_outputs =
        band == wanted_band && column < width_ && thread_index() < Shape::kWidth;
    return {image,
            plane - (image * channels_.value),
            slice,
            top,
            column,
            larger<Index>(smaller(left + (Shape::kWidth / 2), width_ - 1), 0),
            has_outputs ? static_cast<int>(smaller<Index>(height_ - top, Shape::kHeight)) : 0};
  }

 private:
  Index height_;
  Index width_;
  Divisor<Index> channels_;
  Divisor<Index> bands_of_slice_;
  Index bands_;
  Divisor<Index> runs_of_band_;
  Divisor<Index> tiles_of_channel_;
  Index count_;
};

/// Whether the step from one row of the view to the next fits an `int`, in bytes.
inline bool has_short_rows(const View& view) {
  return view.data == nullptr || view.strides[3] < int64_t{1} << 28;
}

/// The side of a square window on 2-D float images that 32 bits can index, or else 0.
inline int unrollable_window(const SsimProblem& problem) {
  const bool is_small = larger(problem.height.size, problem.width.size) < 1 << 19 &&
                        Tiling<float>(problem).count() < 1 << 28 && has_short_rows(problem.x) &&
                        has_short_rows(problem.y) && has_short_rows(problem.mask);
  return is_small && !problem.in_double ? problem.square_window() : 0;
}

}  // namespace devmetrics::kernels::cuda
