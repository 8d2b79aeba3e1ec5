#pragma once

#include "kernels/cuda/read.cuh"
#include "kernels/cuda/reduce.cuh"
#include "kernels/cuda/window_filter.cuh"

namespace devmetrics::kernels::cuda {

/// The Source of filter_tile that reads two images, borders included, and gives SSIM's moments.
/// Every thread must construct it.
template <class T, int Count, class Reader>
class PixelSource {
 public:
  __device__ __forceinline__ PixelSource(const SsimProblem& problem, const Tile<T>& tile,
                                         ThreadSum<T, T>& seen)
      : problem_(problem), tile_(tile), seen_(seen), scale_(static_cast<T>(problem.scale)) {
    const int64_t row = smaller(tile.top + (Tile<T>::kHeight / 2), problem.height.size - 1);
    const int64_t column = smaller(tile.left + (Tile<T>::kWidth / 2), problem.width.size - 1);
    const View& y = problem.y;
    centre_ = Reader::template at<T>(
        y, offset_of(y, column) + (tile.slice * y.strides[2]) + (row * y.strides[3]));
    if constexpr (Count > 0) {
      // Worked out once for the block: the 64-bit arithmetic would cost as much as the filter.
      constexpr int kRows = Tile<T>::kHeight + Count - 1;
      __shared__ Offsets rows[kRows];
      if (thread_index() < kRows) rows[thread_index()] = row_offsets(thread_index());
      __syncthreads();
      rows_ = rows;
    }
  }

  /// The 2c that the moments of s lack.
  __device__ __forceinline__ T s_offset() const { return 2 * (centre_ * scale_); }

  __device__ __forceinline__ auto column(int index) {
    const Axis& width = problem_.width;
    const int64_t column = width.reflect(tile_.left + index - width.padding);
    return [this, x = offset_of(problem_.x, column), y = offset_of(problem_.y, column)](int i) {
      const Offsets row = Count > 0 ? rows_[i] : row_offsets(i);
      return through_depth(x + row.x, y + row.y);
    };
  }

 private:
  struct alignas(16) Offsets {
    int64_t x;
    int64_t y;
  };

  __device__ __forceinline__ Offsets row_offsets(int index) const {
    const int64_t row = problem_.height.reflect(tile_.top + index - problem_.height.padding);
    return {row * problem_.x.strides[3], row * problem_.y.strides[3]};
  }

  __device__ __forceinline__ int64_t offset_of(const View& view, int64_t column) const {
    return (tile_.image * view.strides[0]) + (tile_.channel * view.strides[1]) +
           (column * view.strides[4]);
  }

  __device__ __forceinline__ Moments<T> through_depth(int64_t x_offset, int64_t y_offset) {
    if constexpr (Count > 0) {
      return pixel(x_offset, y_offset);
    } else {
      const Axis& depth = problem_.depth;
      Moments<T> sum{};
      for (int k = 0; k < depth.taps; ++k) {
        const int64_t slice = depth.reflect(tile_.slice + k - depth.padding);
        add_weighted(sum, static_cast<const T*>(problem_.taps)[k],
                     pixel(x_offset + (slice * problem_.x.strides[2]),
                           y_offset + (slice * problem_.y.strides[2])));
      }
      return sum;
    }
  }

  __device__ __forceinline__ Moments<T> pixel(int64_t x_offset, int64_t y_offset) {
    const T target = Reader::template at<T>(problem_.y, y_offset);
    const T d = (Reader::template at<T>(problem_.x, x_offset) - target) * scale_;
    const T s = ((target - centre_) * (2 * scale_)) + d;
    seen_.see(target);
    return {s, d, s * s, d * d};
  }

  const SsimProblem& problem_;
  const Tile<T>& tile_;
  ThreadSum<T, T>& seen_;
  T scale_;
  T centre_;
  const Offsets* rows_ = nullptr;
};

}  // namespace devmetrics::kernels::cuda
