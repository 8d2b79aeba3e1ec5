#pragma once

#include <cstring>

#include "kernels/common/image_sum.h"
#include "kernels/cuda/launch.cuh"

namespace devmetrics::kernels::cuda {

inline constexpr int kWarp = 32;

/// Counts are integers, so the order of their atomics changes nothing.
__device__ __forceinline__ void add_to(int64_t* count, int64_t amount) {
  atomicAdd(reinterpret_cast<unsigned long long*>(count), static_cast<unsigned long long>(amount));
}

/// Raises the flag of each DecisionFault.
__device__ __forceinline__ void raise_faults(int64_t* const (&flags)[3], unsigned faults) {
#pragma unroll
  for (int bit = 0; bit < 3; ++bit) {
    if (((faults >> bit) & 1) != 0) *flags[bit] = 1;
  }
}

/// Some sums, for `group_total`.
template <int Count>
struct Doubles {
  double each[Count];

  __device__ __forceinline__ void add(const Doubles& other) {
#pragma unroll
    for (int i = 0; i < Count; ++i) each[i] += other.each[i];
  }
};

/// The value of the lane that is `distance` further on.
template <class Value>
__device__ __forceinline__ Value shuffled_down(Value value, int distance) {
  unsigned words[sizeof(Value) / sizeof(unsigned)];
  static_assert(sizeof(words) == sizeof(Value));
  memcpy(words, &value, sizeof(Value));
#pragma unroll
  for (unsigned& word : words) word = __shfl_down_sync(~0U, word, distance);
  memcpy(static_cast<void*>(&value), words, sizeof(Value));
  return value;
}

/// Adds up each `group` neighbouring threads' values, in a fixed order, for the first of them.
/// Every thread must call it. For a group larger than a warp, it ends with a barrier.
template <int Threads, class Value>
__device__ __forceinline__ Value group_total(Value value, int group = Threads) {
  for (int distance = smaller(group, +kWarp) / 2; distance > 0; distance /= 2)
    value.add(shuffled_down(value, distance));
  if (group <= kWarp) return value;

  // Bytes, because Value may have initialisers.
  __shared__ __align__(16) unsigned char bytes[Threads / kWarp * sizeof(Value)];
  Value* own = reinterpret_cast<Value*>(bytes) + (thread_index() / kWarp);
  if (thread_index() % kWarp == 0) *own = value;
  __syncthreads();
  if ((thread_index() & (group - 1)) == 0) {
    for (int warp = 1; warp < group / kWarp; ++warp) value.add(own[warp]);
  }
  __syncthreads();
  return value;
}

/// The total of a block's values, for every thread. It ends with a barrier.
template <int Threads, class Value>
__device__ __forceinline__ Value block_total(Value value) {
  __shared__ __align__(16) unsigned char bytes[sizeof(Value)];
  value = group_total<Threads>(value);
  if (thread_index() == 0) *reinterpret_cast<Value*>(bytes) = value;
  __syncthreads();
  value = *reinterpret_cast<const Value*>(bytes);
  __syncthreads();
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

  __device__ __forceinline__ void add(const ThreadSum& other) {
    sum += other.sum;
    terms += other.terms;
    y_min = fmin(y_min, other.y_min);
    y_max = fmax(y_max, other.y_max);
  }

  /// Every thread must call it. It ends with a barrier, so shared memory is free for the next tile.
  template <int Threads>
  __device__ __forceinline__ void write_block_total(ImageSum* out) const {
    const ThreadSum all = group_total<Threads>(*this);
    if (thread_index() == 0) *out = {all.sum, static_cast<double>(all.terms), all.y_min, all.y_max};
  }
};

}  // namespace devmetrics::kernels::cuda
