#pragma once

#include "kernels/cpu/simd.h"

namespace devmetrics::kernels::cpu::DEVMETRICS_LEVEL {

/// One vector of dense 8- or 16-bit integers, in 32-bit lanes.
template <class Integer>
DEVMETRICS_INLINE Vector<int32_t> load_integers(const void* source) {
  Vector<int32_t> wide;
#ifdef DEVMETRICS_WIDE_LEVEL
  // One instruction each, of which GCC's __builtin_convertvector makes several.
  const auto& narrow = *static_cast<const char (*)[kLanes<float> * sizeof(Integer)]>(source);
  constexpr bool kSigned = static_cast<Integer>(-1) < 0;
  if constexpr (sizeof(Integer) == 1 && !kSigned)
    asm("vpmovzxbd %1, %0" : "=v"(wide) : "m"(narrow));
  if constexpr (sizeof(Integer) == 1 && kSigned) asm("vpmovsxbd %1, %0" : "=v"(wide) : "m"(narrow));
  if constexpr (sizeof(Integer) == 2 && !kSigned)
    asm("vpmovzxwd %1, %0" : "=v"(wide) : "m"(narrow));
  if constexpr (sizeof(Integer) == 2 && kSigned) asm("vpmovsxwd %1, %0" : "=v"(wide) : "m"(narrow));
#else
  Vector<Integer, kLanes<float> > narrow;
  __builtin_memcpy(&narrow, source, sizeof(narrow));
  wide = __builtin_convertvector(narrow, Vector<int32_t>);
#endif
  return wide;
}

/// One vector of dense elements, as floats; doubles stay as they are.
template <class Stored>
DEVMETRICS_INLINE auto load_floats(const Stored* source) {
  if constexpr (sizeof(Stored) >= sizeof(float)) {
    return load(source);
  } else {
    return __builtin_convertvector(load_integers<Stored>(source), Vector<float>);
  }
}

enum class Half : uint16_t {};
enum class BFloat16 : uint16_t {};

DEVMETRICS_INLINE Vector<uint32_t> load_bits(const void* source) {
  return __builtin_bit_cast(Vector<uint32_t>, load_integers<uint16_t>(source));
}

DEVMETRICS_INLINE Vector<float> load_floats(const BFloat16* source) {
  return __builtin_bit_cast(Vector<float>, load_bits(source) << 16);
}

DEVMETRICS_INLINE Vector<float> load_floats(const Half* source) {
#if defined(DEVMETRICS_WIDE_LEVEL) && defined(__AVX512F__)
  return _mm512_maskz_cvtph_ps(0xFFFF,
                               _mm256_loadu_si256(reinterpret_cast<const __m256i*>(source)));
#elif defined(DEVMETRICS_WIDE_LEVEL)
  return _mm256_cvtph_ps(_mm_loadu_si128(reinterpret_cast<const __m128i*>(source)));
#else
  // The exponent moves from a bias of 15 to one of 127. Subnormal halves are counted in units of
  // 2^-24 instead, which holds even where the CPU flushes subnormal floats.
  const Vector<uint32_t> bits = load_bits(source);
  const Vector<uint32_t> magnitude = bits & 0x7FFF;
  const Vector<uint32_t> shifted = magnitude << 13;
  const Vector<float> subnormal = __builtin_convertvector(magnitude, Vector<float>) * 0x1p-24F;
  Vector<uint32_t> result = magnitude >= 0x7C00 ? shifted | 0x7F800000 : shifted + (112U << 23);
  result = magnitude < 0x400 ? __builtin_bit_cast(Vector<uint32_t>, subnormal) : result;
  return __builtin_bit_cast(Vector<float>, result | ((bits & 0x8000) << 16));
#endif
}

/// The converting half of read_run.
template <class T>
const T* widen_run(const View& view, int64_t offset, int64_t count, T* scratch);

/// `count` elements along the last dimension of `view`, from element `offset`, as dense floats or
/// doubles. Returns the view's own memory if that is what it holds, and otherwise `scratch`.
template <class T>
DEVMETRICS_INLINE const T* read_run(const View& view, int64_t offset, int64_t count, T* scratch) {
  constexpr Dtype kOwn = sizeof(T) == sizeof(float) ? Dtype::kFloat : Dtype::kDouble;
  if (view.dtype == kOwn && view.strides[kViewRank - 1] == 1 && !view.luma.enabled) {
    return static_cast<const T*>(view.data) + offset;
  }
  return widen_run(view, offset, count, scratch);
}

DEVMETRICS_INLINE bool is_dense(const View& view, Dtype dtype) {
  return view.dtype == dtype && view.strides[kViewRank - 1] == 1 && !view.luma.enabled;
}

/// What `is_label` tells, in a form that the compiler vectorises.
DEVMETRICS_INLINE bool is_whole_below(double value, double limit) {
  return (value >= 0) & (value < limit) & ((value + 0x1p52) - 0x1p52 == value);
}

/// A mask's run as ones and zeros.
template <class T>
DEVMETRICS_INLINE const T* read_mask(const View& mask, int64_t offset, int64_t count, T* scratch) {
  widen_run(mask, offset, count, scratch);
  for (int64_t i = 0; i < count; ++i) scratch[i] = scratch[i] != 0 ? 1 : 0;
  return scratch;
}

/// Fetches a run that read_run will want, a little at each step of other work: the hardware does
/// not foresee short runs, and a burst would stall on the misses.
struct Prefetcher {
  const char* address;
  int64_t step;

  /// For a call of `next` at each vector of `outputs`. What those do not reach is fetched now.
  template <class T>
  DEVMETRICS_INLINE static Prefetcher of(const View& view, int64_t offset, int count, int outputs) {
    const int64_t size = element_size(view.dtype);
    const int64_t pitch = view.strides[kViewRank - 1] * size;
    const char* first = static_cast<const char*>(view.data) + (offset * size);
    if (pitch > kCacheLine / 2) return {first, 0};
    const int64_t step = smaller<int64_t>(pitch * kLanes<T>, kCacheLine);
    const int64_t last = (count - 1) * pitch;
    for (int64_t byte = outputs / kLanes<T> * step; byte < last; byte += kCacheLine)
      __builtin_prefetch(first + byte);
    __builtin_prefetch(first + last);
    return {first, step};
  }

  /// Of the run that follows `count` elements from `offset`, for a call of `next` at every `lanes`
  /// of them. Without it, memory would idle while this run is worked on.
  DEVMETRICS_INLINE static Prefetcher after(const View& view, int64_t offset, int count,
                                            int lanes) {
    const int64_t size = element_size(view.dtype);
    const int64_t pitch = view.strides[kViewRank - 1] * size;
    return {static_cast<const char*>(view.data) + (offset * size) + (count * pitch),
            view.strides[kViewRank - 1] == 1 ? lanes * size : 0};
  }

  DEVMETRICS_INLINE void next() {
    __builtin_prefetch(address);
    address += step;
  }
};

}  // namespace devmetrics::kernels::cpu::DEVMETRICS_LEVEL
