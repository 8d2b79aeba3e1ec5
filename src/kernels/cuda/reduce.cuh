#pragma once

#include "kernels/common/image_sum.h"
#include "kernels/cuda/launch.cuh"

namespace devmetrics::kernels::cuda {

inline constexpr int kWarp = 32;

/// Adds up each `group` neighbouring threads' values, in a fixed order, for the first of them.
template <int Threads, class Value>
__device__ __forceinline__ Value group_total(Value value, int group) {
  __shared__ __align__(
      16) unsigned char bytes[Threads * sizeof(Value)];  // Value may have initialisers
  auto* values = reinterpret_cast<Value*>(bytes);
  const int thread = thread_index();
  for (int distance = group / 2; distance > 0; distance /= 2) {
    // In each round the upper half of those left hands over. Rounds use different cells.
    const int member = thread % group;
    if (member >= distance && member < 2 * distance) values[thread] = value;
    __syncthreads();
    if (member < distance) value.add(values[thread + distance]);
  }
  if (group > 1) __syncthreads();
  return value;
}

/// One thread's share of an ImageSum. Most GPUs are slow in double, so it keeps narrower types.
template <class Sum, class Value>
struct ThreadSum {
  Sum sum = 0;
  int terms = 0;
  Value y_min = static_cast<Value>(INFINITY);
  Value y_max = -static_cast<Value>(INFINITY);

  __device__ __forceinline__ void see(Value y) {
    y_min = fmin(y_min, y);
    y_max = fmax(y_max, y);
  }

  /// Adds up the block's shares in a fixed order. Every thread must call it. It ends with a
  /// barrier, so shared memory is free for the next tile.
  template <int Threads>
  __device__ __forceinline__ void write_block_total(ImageSum* out) {
    constexpr unsigned kAll = ~0U;
    __shared__ ImageSum warps[Threads / kWarp];
    for (int distance = kWarp / 2; distance > 0; distance /= 2) {
      sum += __shfl_down_sync(kAll, sum, distance);
      terms += __shfl_down_sync(kAll, terms, distance);
      y_min = fmin(y_min, __shfl_down_sync(kAll, y_min, distance));
      y_max = fmax(y_max, __shfl_down_sync(kAll, y_max, distance));
    }
    if (thread_index() % kWarp == 0)
      warps[thread_index() / kWarp] = {sum, static_cast<double>(terms), y_min, y_max};
    __syncthreads();
    if (thread_index() == 0) {
      ImageSum total = warps[0];
      for (int warp = 1; warp < Threads / kWarp; ++warp) total.add(warps[warp]);
      *out = total;
    }
    __syncthreads();
  }
};

}  // namespace devmetrics::kernels::cuda
