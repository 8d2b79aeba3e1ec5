#pragma once

#include <cstdint>

// Shared by every SIMD level and by CUDA. An out-of-line copy could be one built for a wider level
// than the CPU has, so functions in these headers are always inlined.
#ifdef __CUDACC__
#define DEVMETRICS_INLINE __host__ __device__ __forceinline__
#else
#define DEVMETRICS_INLINE inline __attribute__((always_inline))
#endif
#define DEVMETRICS_INLINE_LAMBDA __attribute__((always_inline))

namespace devmetrics::kernels {

enum class Dtype : uint8_t {
  kUInt8,
  kInt8,
  kUInt16,
  kInt16,
  kInt32,
  kInt64,
  kHalf,
  kBFloat16,
  kFloat,
  kDouble,
};

inline constexpr int kViewRank = 5;

/// Five dimensions of someone else's memory. Strides count elements, and may be 0.
struct View {
  const void* data;
  int64_t strides[kViewRank];
  Dtype dtype;
};

template <class T>
DEVMETRICS_INLINE constexpr T smaller(T a, T b) {
  return b < a ? b : a;
}

/// `a` if either is NaN.
template <class T>
DEVMETRICS_INLINE constexpr T larger(T a, T b) {
  return a < b ? b : a;
}

DEVMETRICS_INLINE constexpr int64_t ceil_div(int64_t a, int64_t b) { return (a + b - 1) / b; }

DEVMETRICS_INLINE constexpr int64_t round_up(int64_t a, int64_t b) { return ceil_div(a, b) * b; }

}  // namespace devmetrics::kernels
