#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <type_traits>

#include "kernels/common/view.h"

namespace devmetrics::kernels::cuda {

/// The address `steps` times `pitch` bytes further on. Neither is negative.
template <class Element, class Index>
__device__ __forceinline__ Element* stepped(Element* address, Index steps, Index pitch) {
  using Unsigned = std::make_unsigned_t<Index>;
  using Byte = std::conditional_t<std::is_const_v<Element>, const char, char>;
  const uint64_t bytes = uint64_t{static_cast<Unsigned>(steps)} * static_cast<Unsigned>(pitch);
  return reinterpret_cast<Element*>(reinterpret_cast<Byte*>(address) + bytes);
}

/// Reads views whose dtype is known at compile time, so that many loads can be in flight.
template <class Stored>
struct ReadAs {
  template <class T>
  __device__ __forceinline__ static T widened(Stored value) {
    if constexpr (sizeof(Stored) == 2)
      return static_cast<float>(value);
    else
      return static_cast<T>(value);
  }

  template <class T>
  __device__ __forceinline__ static T at(const View& view, int64_t offset) {
    return widened<T>(static_cast<const Stored*>(view.data)[offset]);
  }

  /// One column of a view, whose rows count from `top`.
  template <class T, class Index>
  class Column {
   public:
    __device__ __forceinline__ Column(const View& view, const Position& top)
        : top_(static_cast<const Stored*>(view.data) + top.in(view)),
          pitch_(static_cast<Index>(view.strides[3] * sizeof(Stored))) {}

    __device__ __forceinline__ T operator[](Index row) const {
      return widened<T>(*stepped(top_, row, pitch_));
    }

    /// Reads neighbouring rows, through the read-only cache.
    template <int Rows>
    __device__ __forceinline__ void read(Index first, T (&out)[Rows]) const {
      const Stored* start = stepped(top_, first, pitch_);
#pragma unroll
      for (int i = 0; i < Rows; ++i)
        out[i] = widened<T>(__ldg(stepped<const Stored, Index>(start, i, pitch_)));
    }

   private:
    const Stored* top_;
    Index pitch_;
  };
};

/// Calls `use(ReadAs<Stored>())` for a dtype that T holds.
template <class T, class Use>
__device__ __forceinline__ auto with_stored(Dtype dtype, Use use) {
  if constexpr (sizeof(T) == sizeof(double)) {
    if (dtype == Dtype::kDouble) return use(ReadAs<double>());
    if (dtype == Dtype::kInt64) return use(ReadAs<int64_t>());
    if (dtype == Dtype::kInt32) return use(ReadAs<int32_t>());
  }
  // clang-format off
  switch (dtype) {
    case Dtype::kUInt8: return use(ReadAs<uint8_t>());
    case Dtype::kInt8: return use(ReadAs<int8_t>());
    case Dtype::kUInt16: return use(ReadAs<uint16_t>());
    case Dtype::kInt16: return use(ReadAs<int16_t>());
    case Dtype::kHalf: return use(ReadAs<__half>());
    case Dtype::kBFloat16: return use(ReadAs<__nv_bfloat16>());
    default: return use(ReadAs<float>());
  }
  // clang-format on
}

/// As ReadAs, for any dtype and for luma.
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
    return with_stored<T>(view.dtype,
                          [&](auto reader) { return reader.template at<T>(view, offset); });
  }

  template <class T, class Index>
  class Column {
   public:
    __device__ __forceinline__ Column(const View& view, const Position& top)
        : view_(view), top_(top.in(view)) {}

    __device__ __forceinline__ T operator[](Index row) const {
      return at<T>(view_, top_ + (row * view_.strides[3]));
    }

   private:
    const View& view_;
    int64_t top_;
  };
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
