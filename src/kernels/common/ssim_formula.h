#pragma once

#include "kernels/common/view.h"

// SSIM and its derivative from the four moments (see SsimProblem). T is a number, a SIMD vector or
// a tensor, and `Clamp::at_zero` raises its negative values to zero but leaves a NaN.
namespace devmetrics::kernels {

/// Means under the window, or derivatives with respect to them.
template <class T>
struct Moments {
  T s;
  T d;
  T ss;
  T dd;
};

template <class T, class Constant = T>
struct SsimConstants {
  T s_offset;  ///< The 2c that s lacks.
  Constant c1;
  Constant c2;
};

struct ScalarClamp {
  template <class T>
  DEVMETRICS_INLINE static T at_zero(T value) {
    return larger<T>(value, 0);
  }
};

struct ExactInverse {
  template <class T>
  DEVMETRICS_INLINE T operator()(const T& value) const {
    return 1 / value;
  }
};

/// SSIM is (luminance - d_squared) / (luminance + d_squared), times the like of the other two.
template <class T, class Clamp = ScalarClamp>
class SsimTerms {
 public:
  template <class Constant>
  DEVMETRICS_INLINE SsimTerms(const Moments<T>& moments,
                              const SsimConstants<T, Constant>& constants)
      : s_(moments.s),
        d_(moments.d),
        s_mean_(moments.s + constants.s_offset),
        luminance_((s_mean_ * s_mean_) + constants.c1),
        d_squared_(d_ * d_),
        contrast_(Clamp::at_zero(moments.ss - (s_ * s_)) + constants.c2),
        d_variance_(Clamp::at_zero(moments.dd - d_squared_)) {}

  /// Within [-1, 1], and exactly 1 where d is 0.
  DEVMETRICS_INLINE T ssim() const {
    return ((luminance_ - d_squared_) * (contrast_ - d_variance_)) /
           ((luminance_ + d_squared_) * (contrast_ + d_variance_));
  }

  /// (1 - SSIM) / 2, which is exactly 0 where d is 0 even if `inverse` is not exact.
  template <class Inverse>
  DEVMETRICS_INLINE T half_loss(Inverse inverse) const {
    return ((luminance_ * d_variance_) + (d_squared_ * contrast_)) *
           inverse((luminance_ + d_squared_) * (contrast_ + d_variance_));
  }

  /// The derivatives of `weight` times SSIM.
  template <class Inverse = ExactInverse>
  DEVMETRICS_INLINE Moments<T> slopes(const T& weight, Inverse inverse = {}) const {
    const T over_means = inverse(luminance_ + d_squared_);
    const T over_variances = inverse(contrast_ + d_variance_);
    const T of_means = (luminance_ - d_squared_) * over_means;
    const T of_variances = (contrast_ - d_variance_) * over_variances;
    const T by_means = 4 * weight * of_variances * over_means;
    const T by_variances = 2 * weight * of_means * over_variances;
    const T ss = by_variances * (d_variance_ * over_variances);
    const T dd = -by_variances * (contrast_ * over_variances);
    return {.s = (by_means * (d_squared_ * over_means) * s_mean_) - (2 * s_ * ss),
            .d = -d_ * ((by_means * (luminance_ * over_means)) + (2 * dd)),
            .ss = ss,
            .dd = dd};
  }

 private:
  T s_;
  T d_;
  T s_mean_;
  T luminance_;
  T d_squared_;
  T contrast_;
  T d_variance_;
};

/// One pixel's s and d.
template <class T>
struct PixelPair {
  T s;
  T d;

  template <class Centre, class Scale>
  DEVMETRICS_INLINE static PixelPair of(const T& x, const T& y, const Centre& centre, Scale scale) {
    const T d = (x - y) * scale;
    return {((y - centre) * (2 * scale)) + d, d};
  }

  /// The derivatives with respect to s and d, given the slopes filtered back to this pixel. Their
  /// sum, times the scale, is the gradient of x; their difference that of y.
  DEVMETRICS_INLINE PixelPair gradient(const Moments<T>& slopes) const {
    return {slopes.s + (2 * s * slopes.ss), slopes.d + (2 * d * slopes.dd)};
  }
};

}  // namespace devmetrics::kernels
