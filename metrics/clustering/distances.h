#pragma once

#include <ATen/core/Tensor.h>

namespace devmetrics::ops {

/// The size of a block of a table of distances: 8 MB.
inline constexpr int64_t kDistancesAtOnce = 1 << 20;

/// The mode of at::cdist that takes each difference, and so loses no digits.
inline constexpr int64_t kWithoutGemm = 2;

/// A point among the rows. One outlier would pull a mean far from all the others.
inline at::Tensor centre_of(const at::Tensor& rows) {
  if (rows.is_cpu()) return std::get<0>(rows.median(0));
  // On CUDA, torch's deterministic mode refuses median(), because its indices may vary.
  return std::get<0>(rows.sort(0))[(rows.size(0) - 1) / 2];
}

/// (N, M) from rows (N, D) and (M, D), by one GEMM. Take a centre from them first, or it cancels.
inline at::Tensor squared_distances(const at::Tensor& a, const at::Tensor& b) {
  const at::Tensor squares = a.square().sum(1, /*keepdim=*/true).add(b.square().sum(1));
  // XLA would run a scaled addmm on the host.
  return (a.is_xla() ? squares.sub(a.mm(b.t()), 2) : squares.addmm_(a, b.t(), 1, -2)).clamp_min_(0);
}

}  // namespace devmetrics::ops
