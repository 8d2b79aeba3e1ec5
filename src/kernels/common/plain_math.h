#pragma once

#include "kernels/common/view.h"

namespace devmetrics::kernels {

/// For doubles and SIMD vectors of them. See `pair_term` for what each function means.
struct PlainMath {
  template <class V>
  static constexpr bool kIsVector = sizeof(V) > sizeof(double);

  template <class V>
  DEVMETRICS_INLINE static V abs(V value) {
    if constexpr (kIsVector<V>) {
      using Bits = decltype(value < V{});
      return reinterpret_cast<V>(reinterpret_cast<Bits>(value) & INT64_MAX);
    } else {
      return value < 0 ? -value : value;
    }
  }

  template <class V>
  DEVMETRICS_INLINE static V max(V a, V b) {
    return larger(a, b);
  }

  template <class V>
  DEVMETRICS_INLINE static V quotient(V numerator, V denominator) {
    return numerator == V{} ? V{} : numerator / denominator;
  }

  template <class V>
  DEVMETRICS_INLINE static V product(V a, V b) {
    return a == V{} ? V{} : a * b;
  }

  template <class V>
  DEVMETRICS_INLINE static V unless_positive(V value) {
    return value > V{} ? V{} : V{} + __builtin_nan("");
  }

  template <class V>
  DEVMETRICS_INLINE static V log(V value) {
    if constexpr (kIsVector<V>) {
      const Split<V> parts(value);
      return with_limits(value, (parts.exponent * kLogTwo) +
                                    twice_atanh((parts.fraction - 1) / (parts.fraction + 1)));
    } else {
      return __builtin_log(value);
    }
  }

  template <class V>
  DEVMETRICS_INLINE static V log_of_ratio(V a, V b, V difference) {
    if constexpr (kIsVector<V>) {
      // With a as 2^e m and b as 2^f n, it is (e - f) log 2 + log(m / n), which takes one division.
      const Split<V> top(a);
      const Split<V> bottom(b);
      const auto is_high = top.fraction > kRootTwo * bottom.fraction;
      const auto is_low = kRootTwo * top.fraction < bottom.fraction;
      const V m = is_high ? 0.5 * top.fraction : is_low ? 2 * top.fraction : top.fraction;
      const V exponent = top.exponent - bottom.exponent +
                         (is_high  ? V{} + 1
                          : is_low ? V{} - 1
                                   : V{});
      const auto is_near = exponent == V{};
      const V z =
          (is_near ? difference : m - bottom.fraction) / (is_near ? a + b : m + bottom.fraction);
      return with_limits(a, (exponent * kLogTwo) + twice_atanh(z)) + unless_positive(b) + (0 * b);
    } else {
      const bool is_near = abs(difference) < 0.5 * b;
      return (is_near ? __builtin_log1p(difference / b) : __builtin_log(a / b)) +
             unless_positive(b);
    }
  }

  template <class V>
  DEVMETRICS_INLINE static V exp(V value) {
    if constexpr (kIsVector<V>) {
      using Bits = decltype(value < V{});
      // Adding this rounds to a whole number, and leaves its biased exponent in the low bits.
      constexpr double kRounder = 0x1.8p52 + 1023;
      const V shifted = (value * (1 / kLogTwo)) + kRounder;
      const V whole = shifted - kRounder;
      const V rest = (value - (whole * 0.693359375)) + (whole * 2.121944400546905827679e-4);
      double coefficient = 1 / 6227020800.0;  // 1 / 13!
      V series = V{} + coefficient;
      for (int k = 13; k > 0; --k) {
        coefficient *= k;
        series = (series * rest) + (k > 2 ? coefficient : 1);
      }
      const V power = reinterpret_cast<V>((reinterpret_cast<Bits>(shifted) & 2047) << 52);
      return value < -708 ? V{} : value > 709 ? V{} + __builtin_inf() : series * power;
    } else {
      return __builtin_exp(value);
    }
  }

  /// In double, the plain difference is exact enough.
  template <class V>
  DEVMETRICS_INLINE static V expm1(V value) {
    return exp(value) - 1;
  }

 private:
  static constexpr double kLogTwo = 0.693147180559945309417;
  static constexpr double kRootTwo = 1.41421356237309504880;

  /// A positive value as a power of two times a fraction from 1/√2 to √2.
  template <class V>
  struct Split {
    DEVMETRICS_INLINE explicit Split(V value) {
      using Bits = decltype(value < V{});
      constexpr int64_t kLowest = 0x3FE6A09E667F3BCD;  // 1/√2
      constexpr int64_t kFraction = (int64_t{1} << 52) - 1;
      const auto is_subnormal = value < 0x1p-1022;
      const V normal = is_subnormal ? value * 0x1p54 : value;
      const Bits above = (reinterpret_cast<Bits>(normal) & INT64_MAX) - kLowest;
      fraction = reinterpret_cast<V>((above & kFraction) + kLowest);
      // An integer in the low bits of 1.5 × 2^52 becomes a double without a conversion.
      exponent = reinterpret_cast<V>((above >> 52) + 0x4338000000000000) - 0x1.8p52 -
                 (is_subnormal ? V{} + 54 : V{});
    }

    V exponent;
    V fraction;
  };

  /// log((1 + z) / (1 - z)) for z up to 3 - 2√2 in size.
  template <class V>
  DEVMETRICS_INLINE static V twice_atanh(V z) {
    V series{};
    for (int k = 9; k >= 0; --k) series = (series * (z * z)) + (2.0 / ((2 * k) + 1));
    return z * series;
  }

  /// The logarithm, or what it is if `value` is 0, negative or not finite.
  template <class V>
  DEVMETRICS_INLINE static V with_limits(V value, V logarithm) {
    const V otherwise = value == V{} ? V{} - __builtin_inf() : V{} + __builtin_nan("");
    return value > V{} ? (value < __builtin_inf() ? logarithm : value) : otherwise;
  }
};

}  // namespace devmetrics::kernels
