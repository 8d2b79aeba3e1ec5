#include "kernels/cpu/planes.h"

namespace devmetrics::kernels::cpu::DEVMETRICS_LEVEL {
namespace {

using Row = Vector<float>;

/// Four floats from `first`, then four from `step` further on, and so on.
DEVMETRICS_INLINE Row load_fours(const float* first, [[maybe_unused]] int64_t step) {
#if defined(DEVMETRICS_WIDE_LEVEL) && defined(__AVX512F__)
  Row row = _mm512_maskz_broadcast_f32x4(0xFFFF, _mm_loadu_ps(first));
  for (int i = 1; i < 4; ++i)
    row = _mm512_mask_broadcast_f32x4(row, 0xF << (4 * i), _mm_loadu_ps(first + (i * step)));
  return row;
#elif defined(DEVMETRICS_WIDE_LEVEL)
  return _mm256_loadu2_m128(first + step, first);
#else
  return load(first);
#endif
}

/// The same shuffle within each four lanes. Indices from 4 on are those of `b`.
template <int A, int B, int C, int D, int... Lane>
DEVMETRICS_INLINE Row shuffle_fours(Row a, Row b) {
  if constexpr (sizeof...(Lane) < kLanes<float>) {
    return shuffle_fours<A, B, C, D, Lane..., sizeof...(Lane)>(a, b);
  } else {
    constexpr int kPattern[]{A, B, C, D};
    return __builtin_shufflevector(
        a, b,
        ((Lane / 4 * 4) + (kPattern[Lane % 4] % 4) + (kPattern[Lane % 4] / 4 * kLanes<float>))...);
  }
}

}  // namespace

void transpose_rows(const float* rows, int64_t pitch, int count, int classes, float* planes,
                    int64_t length, const char* ahead, int64_t step) {
  const char* fetched = ahead;
  // The last vector of rows and the last four classes may overlap those before.
  for (int next_row = 0; next_row < count; next_row += kLanes<float>) {
    const int row = smaller(next_row, count - kLanes<float>);
    fetched += step;
    for (int next = 0; next < classes; next += 4) {
      for (int i = 0; i < 2 && ahead < fetched; ++i, ahead += kCacheLine)
        __builtin_prefetch(ahead, 0, 2);
      const int first = smaller(next, classes - 4);
      const float* const in = rows + (row * pitch) + first;
      Row given[4];
      for (int i = 0; i < 4; ++i) given[i] = load_fours(in + (i * pitch), 4 * pitch);
      const Row low[]{shuffle_fours<0, 4, 1, 5>(given[0], given[1]),
                      shuffle_fours<0, 4, 1, 5>(given[2], given[3])};
      const Row high[]{shuffle_fours<2, 6, 3, 7>(given[0], given[1]),
                       shuffle_fours<2, 6, 3, 7>(given[2], given[3])};
      float* const out = planes + (first * length) + row;
      store(out, shuffle_fours<0, 1, 4, 5>(low[0], low[1]));
      store(out + length, shuffle_fours<2, 3, 6, 7>(low[0], low[1]));
      store(out + (2 * length), shuffle_fours<0, 1, 4, 5>(high[0], high[1]));
      store(out + (3 * length), shuffle_fours<2, 3, 6, 7>(high[0], high[1]));
    }
  }
}

}  // namespace devmetrics::kernels::cpu::DEVMETRICS_LEVEL
