#pragma once

#include <algorithm>

#include "kernels/common/ssim.h"
#include "kernels/cuda/launch.cuh"

// A window's taps travel as kernel parameters. So nothing is copied to the device or kept there,
// and a captured graph holds all that it needs.
namespace devmetrics::kernels::cuda {

/// The symmetric taps of one axis, of which those up to the middle are stored.
template <class T>
struct AxisTaps {
  const T* half;
  int count;

  DEVMETRICS_INLINE T operator[](int k) const { return half[smaller(k, count - 1 - k)]; }
  DEVMETRICS_INLINE const T* end() const { return half + (count / 2) + 1; }
};

/// `Count` is the side of a square window on 2-D images, or 0 for any window.
template <class T, int Count>
struct Taps {
  /// A kernel's parameters may take 4 KiB in all.
  static constexpr int kRoom = Count > 0 ? Count + 2 : 2048 / sizeof(T);

  T halves[kRoom];   ///< Of depth, height and width.
  const T* spilled;  ///< Null, or where they are instead, on the device.

  __device__ __forceinline__ AxisTaps<T> deep(const SsimProblem& problem) const {
    if constexpr (Count > 0) return {halves, 1};
    return {spilled != nullptr ? spilled : halves, problem.depth.taps};
  }

  __device__ __forceinline__ AxisTaps<T> down(const SsimProblem& problem) const {
    return {deep(problem).end(), Count > 0 ? Count : problem.height.taps};
  }

  __device__ __forceinline__ AxisTaps<T> across(const SsimProblem& problem) const {
    return {down(problem).end(), Count > 0 ? Count : problem.width.taps};
  }
};

inline int stored_taps(const SsimProblem& problem) {
  return (problem.depth.taps + problem.height.taps + problem.width.taps + 3) / 2;
}

/// Writes values from the host to the device, as the parameters of launches.
Error spill(const void* values, size_t bytes, void* destination, void* stream);

/// Fills `taps` from the problem's, which are on the host. Those of a very large window spill.
template <class T, int Count>
Error pack_taps(const SsimProblem& problem, void* stream, Taps<T, Count>& taps) {
  const bool spills = stored_taps(problem) > taps.kRoom;
  T* spilled = spills ? static_cast<T*>(problem.spilled_taps) : nullptr;
  taps.spilled = spilled;
  const T* given = static_cast<const T*>(problem.taps);
  int stored = 0;
  for (const Axis& axis : {problem.depth, problem.height, problem.width}) {
    const int half = (axis.taps / 2) + 1;
    if (!spills) {
      std::copy_n(given, half, taps.halves + stored);
    } else if (const Error error = spill(given, half * sizeof(T), spilled + stored, stream)) {
      return error;
    }
    given += axis.taps;
    stored += half;
  }
  return nullptr;
}

}  // namespace devmetrics::kernels::cuda
