#pragma once

#include "kernels/cpu/simd.h"

namespace devmetrics::kernels::cpu::DEVMETRICS_LEVEL {

/// The converting half of read_run.
template <class T>
const T* widen_run(const View& view, int64_t offset, int64_t count, T* scratch);

/// `count` elements along the last dimension of `view`, from element `offset`, as dense floats or
/// doubles. Returns the view's own memory if that is what it holds, and otherwise `scratch`.
template <class T>
DEVMETRICS_INLINE const T* read_run(const View& view, int64_t offset, int64_t count, T* scratch) {
  constexpr Dtype kOwn = sizeof(T) == sizeof(float) ? Dtype::kFloat : Dtype::kDouble;
  if (view.dtype == kOwn && view.strides[kViewRank - 1] == 1 && !view.luma.enabled) {
    return static_cast<const T*>(view.data) + offset;
  }
  return widen_run(view, offset, count, scratch);
}

/// A mask's run as ones and zeros.
template <class T>
DEVMETRICS_INLINE const T* read_mask(const View& mask, int64_t offset, int64_t count, T* scratch) {
  widen_run(mask, offset, count, scratch);
  for (int64_t i = 0; i < count; ++i) scratch[i] = scratch[i] != 0 ? 1 : 0;
  return scratch;
}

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

/// Starts fetching a run that read_run will want. The hardware does not foresee short runs. It goes
/// to L2, since in L1 rows whose pitch is a power of two would evict each other.
DEVMETRICS_INLINE void prefetch_run(const View& view, int64_t offset, int64_t count) {
  const int64_t size = element_size(view.dtype);
  const int64_t step = view.strides[kViewRank - 1] * size;
  if (step > kCacheLine / 2) return;
  const char* first = static_cast<const char*>(view.data) + (offset * size);
  const int64_t last = (count - 1) * step;
  for (int64_t byte = 0; byte < last; byte += kCacheLine) __builtin_prefetch(first + byte, 0, 2);
  __builtin_prefetch(first + last, 0, 2);
}

}  // namespace devmetrics::kernels::cpu::DEVMETRICS_LEVEL
