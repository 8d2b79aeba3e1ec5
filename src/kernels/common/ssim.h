#pragma once

#include "kernels/common/image_sum.h"
#include "kernels/common/view.h"

namespace devmetrics::kernels {

/// One spatial axis. Tap k of output i reads position i + k - padding.
struct Axis {
  int64_t size;
  int taps;  ///< Odd, and at most `size`.
  int padding;

  DEVMETRICS_INLINE int64_t outputs() const { return size + (2 * padding) - taps + 1; }

  /// Mirrors a position without repeating the edge. Positions that no output reads are clamped.
  DEVMETRICS_INLINE int64_t reflect(int64_t position) const {
    if (position < 0) position = -position;
    return position < size ? position : larger<int64_t>((2 * size) - 2 - position, 0);
  }
};

/// SSIM over (batch, channel, depth, height, width). Images in 2-D have a depth of one.
///
/// The kernels filter four moments instead of five. With c a nearby pixel value, and in units of
/// the data range, s = (x - c) + (y - c) and d = x - y; the moments are those of s, d, s² and d².
/// Taking c out keeps the variances from cancelling in float32.
struct SsimProblem {
  View x;
  View y;
  int64_t batch;
  int64_t channels;
  Axis depth;
  Axis height;
  Axis width;
  bool in_double;
  const void* taps;  ///< Those of depth, height and width, as doubles or floats. Each is symmetric.
  double scale;      ///< 1 / data_range
  double c1;         ///< 2 k1²
  double c2;         ///< 2 k2²
};

/// Means under the window. T is a number or a SIMD vector.
template <class T>
struct Moments {
  T s;
  T d;
  T ss;
  T dd;
};

struct Scalarwise {
  template <class T>
  DEVMETRICS_INLINE static T max(T a, T b) {
    return larger(a, b);
  }
};

/// `s_offset` is the 2c that s lacks. The result is within [-1, 1], and exactly 1 where d is 0.
template <class Order = Scalarwise, class T>
DEVMETRICS_INLINE T ssim_of(const Moments<T>& moments, T s_offset, T c1, T c2) {
  const T s_variance = Order::max(moments.ss - (moments.s * moments.s), T{});
  const T d_variance = Order::max(moments.dd - (moments.d * moments.d), T{});
  const T s_mean = moments.s + s_offset;
  const T luminance = (s_mean * s_mean) + c1;
  const T d_squared = moments.d * moments.d;
  const T contrast = s_variance + c2;
  return ((luminance - d_squared) * (contrast - d_variance)) /
         ((luminance + d_squared) * (contrast + d_variance));
}

}  // namespace devmetrics::kernels
