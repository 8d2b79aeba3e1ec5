#pragma once

#include <type_traits>

#include "kernels/cpu/simd.h"

namespace devmetrics::kernels::cpu::DEVMETRICS_LEVEL {

/// exp of values up to 0, within about an ulp; 0 where that would be subnormal.
template <class T>
DEVMETRICS_INLINE Vector<T> exp_of_negative(Vector<T> x) {
  constexpr bool kSingle = sizeof(T) == sizeof(float);
  constexpr int kFractionBits = kSingle ? 23 : 52;
  // Adding this rounds to a whole number, and leaves that number's biased exponent in the low bits.
  constexpr T kRounder =
      static_cast<T>((int64_t{3} << (kFractionBits - 1)) + (kSingle ? 127 : 1023));
  constexpr double kLogTwoHigh = 0.693359375;  // few enough bits for an exact product
  constexpr double kLogTwoLow = -2.121944400546905827679e-4;

  const Vector<T> shifted = (x * static_cast<T>(1.4426950408889634)) + kRounder;
  const Vector<T> whole = shifted - kRounder;
  const Vector<T> rest =
      (x - (whole * static_cast<T>(kLogTwoHigh))) - (whole * static_cast<T>(kLogTwoLow));

  constexpr int kDegree = kSingle ? 7 : 13;
  double coefficient = kSingle ? 1 / 5040.0 : 1 / 6227020800.0;  // 1 / kDegree!
  Vector<T> series = broadcast(static_cast<T>(coefficient));
#pragma GCC unroll 13
  for (int k = kDegree; k > 0; --k) {
    coefficient *= k;
    series = (series * rest) + static_cast<T>(k > 2 ? coefficient : 1);
  }
  using Bits = Vector<std::conditional_t<kSingle, uint32_t, uint64_t>>;
  const auto power =
      __builtin_bit_cast(Vector<T>, __builtin_bit_cast(Bits, shifted) << kFractionBits);
  return x < static_cast<T>(kSingle ? -87 : -708) ? Vector<T>{} : series * power;
}

/// `sum` + exp(x) for x up to 0, in half the operations and within about 1e-7 of exp(0).
DEVMETRICS_INLINE Vector<float> add_exp(Vector<float> sum, Vector<float> x) {
  constexpr float kRounder = (3 << 22) + 127;
  constexpr float kLogE = 1.44269504F;
  x = Lanewise::max(x, broadcast(-88.0F));  // whose power below is 0
  const Vector<float> shifted = (x * kLogE) + kRounder;
  const Vector<float> rest = (x * kLogE) - (shifted - kRounder);
  // A minimax fit of 2^rest from -1/2 to 1/2 that is exact at 0.
  constexpr float kFit[] = {0.00132647291F, 0.00967151264F, 0.0555073374F,
                            0.240222421F,   0.693146978F,   1};
  Vector<float> series = broadcast(kFit[0]);
  for (int k = 1; k < 6; ++k) series = (series * rest) + kFit[k];
  return sum + (series * __builtin_bit_cast(Vector<float>,
                                            __builtin_bit_cast(Vector<uint32_t>, shifted) << 23));
}

}  // namespace devmetrics::kernels::cpu::DEVMETRICS_LEVEL
