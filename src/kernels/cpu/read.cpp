#include "kernels/cpu/read.h"

namespace devmetrics::kernels::cpu::DEVMETRICS_LEVEL {
namespace {

using Floats = Vector<float>;
constexpr int kWidth = kLanes<float>;

/// Lane i takes element i * Stride of the vectors so far and `next`, the Index-th. That vector
/// starts at element Start.
template <int Stride, int Index, int Start, int... Lane>
DEVMETRICS_INLINE Floats pick(Floats so_far, Floats next) {
  if constexpr (sizeof...(Lane) < kWidth) {
    return pick<Stride, Index, Start, Lane..., sizeof...(Lane)>(so_far, next);
  } else if constexpr (Index == 1) {
    return __builtin_shufflevector(
        so_far, next,
        (Lane * Stride < kWidth ? Lane * Stride
                                : smaller(kWidth + (Lane * Stride) - Start, (2 * kWidth) - 1))...);
  } else {
    return __builtin_shufflevector(
        so_far, next,
        (Lane * Stride < Index * kWidth
             ? Lane
             : smaller(kWidth + (Lane * Stride) - Start, (2 * kWidth) - 1))...);
  }
}

/// One vector of elements that lie Stride apart, as channels-last images have them.
template <int Stride, int Index = Stride - 1, class Stored>
DEVMETRICS_INLINE Floats load_interleaved(const Stored* source) {
  if constexpr (Index == 0) {
    return load_floats(source);
  } else {
    // The last load ends on the last wanted element, which may be the last of the tensor.
    constexpr int kStart = smaller(Index * kWidth, ((kWidth - 1) * Stride) + 1 - kWidth);
    return pick<Stride, Index, kStart>(load_interleaved<Stride, Index - 1>(source),
                                       load_floats(source + kStart));
  }
}

#if defined(DEVMETRICS_WIDE_LEVEL) && defined(__AVX512F__)
/// RGB bytes, as decoders give them: picked before they are widened, so that one load will do.
template <>
DEVMETRICS_INLINE Floats load_interleaved<3, 2>(const uint8_t* source) {
  const __m512i bytes = _mm512_maskz_loadu_epi8((uint64_t{1} << 46) - 1, source);
  // Four pixels go to each quarter, and then each one's first byte to a lane of its own.
  const __m512i quarters = _mm512_maskz_permutexvar_epi32(
      0xFFFF, _mm512_set_epi32(0, 11, 10, 9, 0, 8, 7, 6, 0, 5, 4, 3, 0, 2, 1, 0), bytes);
  const __m512i lanes =
      _mm512_maskz_shuffle_epi8(0x1111111111111111, quarters, _mm512_set4_epi32(9, 6, 3, 0));
  return _mm512_maskz_cvtepi32_ps(0xFFFF, lanes);
}
#endif

template <int Stride, class Stored>
void widen_vectors(const Stored* source, int64_t count, float* out) {
  for (int64_t i = 0; i < count; i += kWidth) {
    const int64_t first = smaller(i, count - kWidth);
    store(out + first, load_interleaved<Stride>(source + (first * Stride)));
  }
}

/// Only AVX-512 converts vectors of int64. Labels are small, and can be laid into a double's
/// fraction instead. False if one was too large for that.
[[maybe_unused]] bool widen_small(const int64_t* source, int64_t count, double* out) {
  uint64_t all = 0;
  for (int64_t i = 0; i < count; ++i) {
    const uint64_t fraction = static_cast<uint64_t>(source[i]) + (uint64_t{1} << 51);
    all |= fraction;
    out[i] = __builtin_bit_cast(double, fraction | __builtin_bit_cast(uint64_t, 0x1p52)) - 0x1.8p52;
  }
  return all >> 52 == 0;
}

template <class T, class Stored>
void widen_wide(const void* data, int64_t offset, int64_t stride, int64_t count, T* out) {
  const Stored* source = static_cast<const Stored*>(data) + offset;
  if constexpr (kLevel != Level::kAvx512 && __is_same(Stored, int64_t) && __is_same(T, double)) {
    if (stride == 1 && widen_small(source, count, out)) return;
  }
  for (int64_t i = 0; i < count; ++i) out[i] = static_cast<T>(source[i * stride]);
}

/// For the dtypes that a float holds exactly.
template <class T, class Stored>
void widen_narrow(const void* data, int64_t offset, int64_t stride, int64_t count, T* out) {
  const Stored* source = static_cast<const Stored*>(data) + offset;
  if constexpr (sizeof(T) == sizeof(float)) {
    if (count >= kWidth) {
      if (stride == 1) return widen_vectors<1>(source, count, out);
      if (stride == 2) return widen_vectors<2>(source, count, out);
      if (stride == 3) return widen_vectors<3>(source, count, out);
      if (stride == 4) return widen_vectors<4>(source, count, out);
    }
  }
  if constexpr (!__is_enum(Stored)) return widen_wide<T, Stored>(data, offset, stride, count, out);
  for (int64_t first = 0; first < count; first += kWidth) {
    const int64_t lanes = smaller<int64_t>(kWidth, count - first);
    Stored gathered[kWidth] = {};
    for (int64_t i = 0; i < lanes; ++i) gathered[i] = source[(first + i) * stride];
    const Floats values = load_floats(gathered);
    for (int64_t i = 0; i < lanes; ++i) out[first + i] = values[i];
  }
}

template <class T>
void widen_channel(const View& view, int64_t offset, int64_t count, T* out) {
  // In the order of Dtype.
  static constexpr decltype(&widen_wide<T, double>) kReaders[] = {
      widen_narrow<T, uint8_t>, widen_narrow<T, int8_t>,   widen_narrow<T, uint16_t>,
      widen_narrow<T, int16_t>, widen_wide<T, int32_t>,    widen_wide<T, int64_t>,
      widen_narrow<T, Half>,    widen_narrow<T, BFloat16>, widen_narrow<T, float>,
      widen_wide<T, double>};
  const int64_t stride = view.strides[kViewRank - 1];
  kReaders[static_cast<int>(view.dtype)](view.data, offset, stride, stride == 0 ? 1 : count, out);
  if (stride != 0) return;
  const T value = out[0];
  for (int64_t i = 1; i < count; ++i) out[i] = value;
}

template <class T>
void widen_luma(const View& view, int64_t offset, int64_t count, T* __restrict out) {
  constexpr int64_t kPiece = 256;
  alignas(kCacheLine) T channels[3][kPiece];
  const Luma luma = view.luma;
  for (int64_t first = 0; first < count; first += kPiece) {
    const int64_t piece = smaller(kPiece, count - first);
    const int64_t start = offset + (first * view.strides[kViewRank - 1]);
    for (int c = 0; c < 3; ++c)
      widen_channel(view, start + (c * luma.channel_stride), piece, channels[c]);
    for (int64_t i = 0; i < piece; ++i) {
      out[first + i] = static_cast<T>(luma.of(channels[0][i], channels[1][i], channels[2][i]));
    }
  }
}

}  // namespace

template <class T>
const T* widen_run(const View& view, int64_t offset, int64_t count, T* scratch) {
  (view.luma.enabled ? widen_luma<T> : widen_channel<T>)(view, offset, count, scratch);
  return scratch;
}

template const float* widen_run(const View&, int64_t, int64_t, float*);
template const double* widen_run(const View&, int64_t, int64_t, double*);

}  // namespace devmetrics::kernels::cpu::DEVMETRICS_LEVEL
