#pragma once

#include "kernels/cuda/read.cuh"
#include "kernels/cuda/reduce.cuh"
#include "kernels/cuda/window_filter.cuh"

namespace devmetrics::kernels::cuda {

/// The sum over the window's depth of at(slice), where `outside` stands for a slice of zeros.
template <class T, class At>
__device__ __forceinline__ Moments<T> through_depth(const SsimProblem& problem, int64_t output,
                                                    const Moments<T>& outside, At at) {
  const Axis& depth = problem.depth;
  Moments<T> sum{};
#pragma unroll 1
  for (int k = 0; k < depth.taps; ++k) {
    const int64_t slice = output + k - depth.padding;
    add_weighted(sum, static_cast<const T*>(problem.taps)[k],
                 depth.is_zero(slice) ? outside : at(depth.reflect(slice)));
  }
  return sum;
}

/// The Source of filter_tile that reads two images, borders included, and gives SSIM's moments.
/// Every thread must construct it.
template <class T, int Count, class Reader>
class PixelSource {
 public:
  __device__ __forceinline__ PixelSource(const SsimProblem& problem, const Tile<T>& tile,
                                         const Position& centre)
      : problem_(problem),
        tile_(tile),
        scale_(static_cast<T>(problem.scale)),
        centre_(Reader::template at<T>(problem.y, centre.in(problem.y))) {
    if constexpr (Count > 0) {
      // Worked out once for the block: the 64-bit arithmetic would cost as much as the filter.
      constexpr int kRows = Tile<T>::kHeight + Count - 1;
      __shared__ Offsets rows[kRows];
      if (thread_index() < kRows) rows[thread_index()] = row_offsets(thread_index());
      __syncthreads();
      rows_ = rows;
    }
  }

  __device__ __forceinline__ SsimConstants<T> constants() const {
    return {2 * (centre_ * scale_), static_cast<T>(problem_.c1), static_cast<T>(problem_.c2)};
  }

  __device__ __forceinline__ auto column(int index) {
    const Axis& width = problem_.width;
    const int64_t column = tile_.left + index - width.padding;
    const Position top{tile_.image, tile_.channel, 0, 0, width.reflect(column)};
    return [this, x = top.in(problem_.x), y = top.in(problem_.y),
            is_zero = width.is_zero(column)](int i) {
      const Offsets row = Count > 0 ? rows_[i] : row_offsets(i);
      const bool outside = is_zero || row.is_zero;
      if constexpr (Count > 0) {
        return pixel(x + row.x, y + row.y, outside);
      } else {
        return through_depth(problem_, tile_.slice, moments_of(0, 0), [&](int64_t slice) {
          return pixel(x + row.x + (slice * problem_.x.strides[2]),
                       y + row.y + (slice * problem_.y.strides[2]), outside);
        });
      }
    };
  }

  ThreadSum<T, T> share;  ///< Has seen every target that this thread read.

 private:
  struct alignas(16) Offsets {
    int64_t x;
    int64_t y;
    bool is_zero;
  };

  __device__ __forceinline__ Offsets row_offsets(int index) const {
    const int64_t wanted = tile_.top + index - problem_.height.padding;
    const int64_t row = problem_.height.reflect(wanted);
    return {row * problem_.x.strides[3], row * problem_.y.strides[3],
            problem_.height.is_zero(wanted)};
  }

  /// Outside, it reads the mirror image all the same: a branch would hold up the next loads.
  __device__ __forceinline__ Moments<T> pixel(int64_t x_offset, int64_t y_offset, bool is_zero) {
    const T x = Reader::template at<T>(problem_.x, x_offset);
    const T y = Reader::template at<T>(problem_.y, y_offset);
    share.see(y);
    return moments_of(is_zero ? 0 : x, is_zero ? 0 : y);
  }

  __device__ __forceinline__ Moments<T> moments_of(T x, T y) const {
    const auto [s, d] = PixelPair<T>::of(x, y, centre_, scale_);
    return {s, d, s * s, d * d};
  }

  const SsimProblem& problem_;
  const Tile<T>& tile_;
  T scale_;
  T centre_;
  const Offsets* rows_ = nullptr;
};

/// Calls `run<T, Count, Reader>()`, unrolled only for what training uses: the default window on
/// float32.
template <class Run>
Error specialised_for_training(const SsimProblem& problem, Run run) {
  if (problem.in_double) return run.template operator()<double, 0, ReadAny>();
  const bool floats = problem.x.dtype == Dtype::kFloat && problem.y.dtype == Dtype::kFloat &&
                      !problem.y.luma.enabled;
  if (floats && problem.square_window() == 11)
    return run.template operator()<float, 11, ReadAs<float>>();
  return run.template operator()<float, 0, ReadAny>();
}

}  // namespace devmetrics::kernels::cuda
