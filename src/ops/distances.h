#pragma once

#include <ATen/core/Tensor.h>

namespace devmetrics::ops {

/// The size of a block of a table of distances: 8 MB.
inline constexpr int64_t kDistancesAtOnce = 1 << 20;

/// (N, M) from rows (N, D) and (M, D), by one GEMM. Centre them first, or it cancels.
inline at::Tensor squared_distances(const at::Tensor& a, const at::Tensor& b) {
  return a.square()
      .sum(1, /*keepdim=*/true)
      .add(b.square().sum(1))
      .addmm_(a, b.t(), 1, -2)
      .clamp_min_(0);
}

}  // namespace devmetrics::ops
