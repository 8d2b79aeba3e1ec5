#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "kernels/common/view.h"

namespace devmetrics::kernels::cuda {

/// Reads views whose dtype is known at compile time, so that many loads can be in flight.
template <class Stored>
struct ReadAs {
  template <class T>
  __device__ __forceinline__ static T at(const View& view, int64_t offset) {
    const Stored value = static_cast<const Stored*>(view.data)[offset];
    if constexpr (sizeof(Stored) == 2)
      return static_cast<float>(value);
    else
      return static_cast<T>(value);
  }
};

struct ReadAny {
  template <class T>
  __device__ __forceinline__ static T at(const View& view, int64_t offset) {
    if (!view.luma.enabled) return channel<T>(view, offset);
    const int64_t next = view.luma.channel_stride;
    return static_cast<T>(view.luma.of(channel<T>(view, offset), channel<T>(view, offset + next),
                                       channel<T>(view, offset + (2 * next))));
  }

  template <class T>
  __device__ __forceinline__ static T channel(const View& view, int64_t offset) {
    if constexpr (sizeof(T) == sizeof(double)) {
      if (view.dtype == Dtype::kDouble) return ReadAs<double>::at<T>(view, offset);
      if (view.dtype == Dtype::kInt64) return ReadAs<int64_t>::at<T>(view, offset);
      if (view.dtype == Dtype::kInt32) return ReadAs<int32_t>::at<T>(view, offset);
    }
    // clang-format off
    switch (view.dtype) {
      case Dtype::kUInt8: return ReadAs<uint8_t>::at<T>(view, offset);
      case Dtype::kInt8: return ReadAs<int8_t>::at<T>(view, offset);
      case Dtype::kUInt16: return ReadAs<uint16_t>::at<T>(view, offset);
      case Dtype::kInt16: return ReadAs<int16_t>::at<T>(view, offset);
      case Dtype::kHalf: return ReadAs<__half>::at<T>(view, offset);
      case Dtype::kBFloat16: return ReadAs<__nv_bfloat16>::at<T>(view, offset);
      default: return ReadAs<float>::at<T>(view, offset);
    }
    // clang-format on
  }
};

__device__ __forceinline__ bool is_kept(const View& mask, const Position& at) {
  return mask.data == nullptr || static_cast<const uint8_t*>(mask.data)[at.in(mask)] != 0;
}

/// Calls `use(reader)` with the fastest reader of both views as floats.
template <class Use>
auto with_reader(const View& x, const View& y, Use use) {
  if (x.dtype != y.dtype || y.luma.enabled) return use(ReadAny());
  // clang-format off
  switch (x.dtype) {
    case Dtype::kFloat: return use(ReadAs<float>());
    case Dtype::kUInt8: return use(ReadAs<uint8_t>());
    case Dtype::kHalf: return use(ReadAs<__half>());
    case Dtype::kBFloat16: return use(ReadAs<__nv_bfloat16>());
    default: return use(ReadAny());
  }
  // clang-format on
}

}  // namespace devmetrics::kernels::cuda
