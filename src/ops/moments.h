#pragma once

#include <ATen/core/Tensor.h>

// Centred moments, laid out as StateKind::kMoments says. Nothing here waits.
namespace devmetrics::ops {

/// Chan, Golub and LeVeque's pairwise update. Either may have no samples.
void merge_moments(const at::Tensor& moments, const at::Tensor& other);

/// Of (N, D) rows of any dtype, in place by one GEMM.
void add_rows_to_moments(const at::Tensor& moments, const at::Tensor& rows);

// Many sets of moments merge in two sums: first of count_and_totals, and then of products_about.

/// The first row, with totals in place of means.
at::Tensor count_and_totals(const at::Tensor& moments);

/// The sums of products of deviations from the overall means.
at::Tensor products_about(const at::Tensor& moments, const at::Tensor& overall);

void set_moments(const at::Tensor& moments, const at::Tensor& overall, const at::Tensor& products);

}  // namespace devmetrics::ops
