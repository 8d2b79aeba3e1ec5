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

DEVMETRICS_INLINE int element_size(Dtype dtype) {
  switch (dtype) {
    case Dtype::kUInt8:
    case Dtype::kInt8:
      return 1;
    case Dtype::kInt32:
    case Dtype::kFloat:
      return 4;
    case Dtype::kInt64:
    case Dtype::kDouble:
      return 8;
    default:
      return 2;
  }
}

inline constexpr int kViewRank = 5;

/// How three channels are read as one. The weights are such that integer pixels give an exact
/// numerator in double, so halves round as they would in integers.
struct Luma {
  bool enabled;
  bool rounded;  ///< To a whole step of 255, halves up.
  int64_t channel_stride;
  double weights[3];
  double divisor;  ///< The weighted sum over this, plus the offset, is from 0 to 255.
  double offset;
  double step;  ///< data_range / 255

  DEVMETRICS_INLINE double of(double red, double green, double blue) const {
    const double level =
        (((weights[0] * red) + (weights[1] * green) + (weights[2] * blue)) / divisor) + offset;
    return (rounded ? __builtin_floor(level + 0.5) : level) * step;
  }
};

/// Five dimensions of someone else's memory. Strides count elements, and may be 0.
struct View {
  const void* data;
  int64_t strides[kViewRank];
  Dtype dtype;
  Luma luma;
};

/// An index into a View.
struct Position {
  int64_t image;
  int64_t channel;
  int64_t slice;
  int64_t row;
  int64_t column;

  DEVMETRICS_INLINE int64_t in(const View& view) const {
    return (image * view.strides[0]) + (channel * view.strides[1]) + (slice * view.strides[2]) +
           (row * view.strides[3]) + (column * view.strides[4]);
  }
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

DEVMETRICS_INLINE bool is_label(double value, int64_t classes) {
  return value >= 0 && value < static_cast<double>(classes) &&
         value == static_cast<double>(static_cast<int64_t>(value));
}

DEVMETRICS_INLINE constexpr int64_t ceil_div(int64_t a, int64_t b) { return (a + b - 1) / b; }

DEVMETRICS_INLINE constexpr int64_t round_up(int64_t a, int64_t b) { return ceil_div(a, b) * b; }

}  // namespace devmetrics::kernels
