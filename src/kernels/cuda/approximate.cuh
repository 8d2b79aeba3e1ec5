#pragma once

#include "kernels/cuda/launch.cuh"

// One instruction in place of about ten, with an error of a unit or two in float32's last place.
// Doubles stay exact. Where the source runs on a CPU, it has the same range.
namespace devmetrics::kernels::cuda {

/// For positive normal numbers. From 2^126 on the instruction gives 0; this gives NaN, so that an
/// overflow is never taken for a result.
struct QuickInverse {
  DEVMETRICS_INLINE double operator()(double value) const { return 1 / value; }

  DEVMETRICS_INLINE float operator()(float value) const {
#ifdef __CUDA_ARCH__
    float inverse;
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(inverse) : "f"(value));
#else
    const float inverse = 1 / value;
#endif
    return value < 0x1p126F ? inverse : NAN;
  }
};

__device__ __forceinline__ double quick_exp(double value) { return exp(value); }

/// For values up to 0. The relative error grows with the distance from 0, where results are small.
__device__ __forceinline__ float quick_exp(float value) {
  float power = value * 1.442695041F;
#ifdef __CUDA_ARCH__
  asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(power));
  return power;
#else
  return exp2f(power);
#endif
}

}  // namespace devmetrics::kernels::cuda
