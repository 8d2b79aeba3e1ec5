#pragma once

#include "kernels/cuda/approximate.cuh"
#include "kernels/cuda/read.cuh"
#include "kernels/cuda/reduce.cuh"
#include "kernels/cuda/window_filter.cuh"

namespace devmetrics::kernels::cuda {

/// It drops a NaN, which the means carry to the result in any case, and so takes one instruction.
struct QuickClamp {
  template <class T>
  DEVMETRICS_INLINE static T at_zero(T value) {
    return fmax(value, T{0});
  }
};

template <class T>
using Terms = SsimTerms<T, QuickClamp>;

/// The Source of filter_tile that reads two images, borders included, and gives SSIM's moments.
template <class T, int Count, class Reader>
class PixelSource {
 public:
  using Index = IndexFor<Count>;

  __device__ __forceinline__ PixelSource(const Filter<T, Count>& filter,
                                         const TileColumn<Index>& own, const Position& centre)
      : PixelSource(filter, own,
                    Reader::template at<T>(filter.problem.y, centre.in(filter.problem.y))) {}

  __device__ __forceinline__ PixelSource(const Filter<T, Count>& filter,
                                         const TileColumn<Index>& own, T centre)
      : filter_(filter), own_(own), scale_(static_cast<T>(filter.problem.scale)), centre_(centre) {}

  __device__ __forceinline__ SsimConstants<T> constants() const {
    return {2 * (centre_ * scale_), static_cast<T>(filter_.problem.c1),
            static_cast<T>(filter_.problem.c2)};
  }

  __device__ __forceinline__ auto column(int tap) {
    const SsimProblem& problem = filter_.problem;
    const Index wanted = own_.column + tap - problem.width.padding;
    const Index column = problem.width.template reflect<Index>(wanted);
    const Index top = own_.top - problem.height.padding;
    if constexpr (Count > 0) {
      return [this, pixels = load(top, column, zero_rows(problem, top, wanted))](int i) {
        return moments_of(pixels.x[i], pixels.y[i]);
      };
    } else {
      return [this, &problem, top, column, is_zero = problem.width.is_zero(wanted)](int i) {
        const bool outside = is_zero || problem.height.is_zero(top + i);
        const Position at{own_.image, own_.channel, 0, problem.height.reflect(top + i), column};
        return through_depth(filter_, own_.slice, moments_of(0, 0), [&](int64_t slice) {
          const auto read = [&](const View& view) {
            return Reader::template at<T>(view, at.in(view) + (slice * view.strides[2]));
          };
          const T x = read(problem.x);
          const T y = read(problem.y);
          share.see(y);
          return moments_of(outside ? 0 : x, outside ? 0 : y);
        });
      };
    }
  }

  ThreadSum<T, T> share;  ///< Has seen every target that this thread read.

 private:
  static constexpr int kRows = Tile<T>::kHeight + Count - 1;

  struct Pixels {
    T x[kRows];
    T y[kRows];
  };

  /// All loads start before any arithmetic. Away from the border they need no index of their own.
  /// The two branches use different load instructions, or the compiler would merge them and spill.
  __device__ __forceinline__ Pixels load(Index top, Index column, unsigned zeros) {
    using Column = typename Reader::template Column<T, Index>;
    const Axis& height = filter_.problem.height;
    const Column x(filter_.problem.x, own_.at(0, column));
    const Column y(filter_.problem.y, own_.at(0, column));
    Pixels pixels;
    if (top >= 0 && top + kRows <= static_cast<Index>(height.size)) {
      x.read(top, pixels.x);
      y.read(top, pixels.y);
    } else {
#pragma unroll
      for (int i = 0; i < kRows; ++i) {
        pixels.x[i] = x[height.template reflect<Index>(top + i)];
        pixels.y[i] = y[height.template reflect<Index>(top + i)];
      }
    }
#pragma unroll
    for (const T target : pixels.y) share.see(target);
    if (zeros << (32 - kRows) != 0) {
#pragma unroll
      for (int i = 0; i < kRows; ++i) {
        if ((zeros >> i & 1) != 0) pixels.x[i] = pixels.y[i] = 0;
      }
    }
    return pixels;
  }

  __device__ __forceinline__ Moments<T> moments_of(T x, T y) const {
    const auto [s, d] = PixelPair<T>::of(x, y, centre_, scale_);
    return {s, d, s * s, d * d};
  }

  const Filter<T, Count>& filter_;
  const TileColumn<Index>& own_;
  T scale_;
  T centre_;
};

/// Whether the mask keeps each output in a thread's column.
template <class Index>
class KeptColumn {
 public:
  __device__ __forceinline__ KeptColumn(const View& mask, const TileColumn<Index>& own)
      : has_mask_(mask.data != nullptr), bytes_(mask, own.start()) {}

  __device__ __forceinline__ bool operator[](Index row) const {
    return !has_mask_ || bytes_[row] != 0;
  }

 private:
  bool has_mask_;
  ReadAs<uint8_t>::Column<int, Index> bytes_;
};

/// Calls `run<T, Count, Reader>()`, unrolled only for what training uses: the default window on
/// float32. `window` is from unrollable_window.
template <class Run>
Error specialised_for_training(const SsimProblem& problem, int window, Run run) {
  if (problem.in_double) return run.template operator()<double, 0, ReadAny>();
  const bool floats = problem.x.dtype == Dtype::kFloat && problem.y.dtype == Dtype::kFloat &&
                      !problem.y.luma.enabled;
  if (floats && window == 11) return run.template operator()<float, 11, ReadAs<float>>();
  return run.template operator()<float, 0, ReadAny>();
}

/// Blocks for each multiprocessor, which bounds the registers of a thread. Only the GPUs for data
/// centres have shared memory for four.
template <int Count>
inline constexpr int kFilterBlocks =
    Count == 0                                                              ? 2
    : kArchitecture == 800 || kArchitecture == 900 || kArchitecture == 1000 ? 4
                                                                            : 3;

}  // namespace devmetrics::kernels::cuda
