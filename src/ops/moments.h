#pragma once

#include <ATen/core/Tensor.h>

#include <functional>

// Centred moments, laid out as StateKind::kMoments says. Nothing here waits.
namespace devmetrics::ops {

/// Chan, Golub and LeVeque's pairwise update. Either may have no samples.
void merge_moments(const at::Tensor& moments, const at::Tensor& other);

/// Prepares to add (N, D) rows of any dtype. The result does so by one GEMM, and needs no memory.
std::function<void()> prepare_rows(const at::Tensor& moments, const at::Tensor& rows);

// Many sets of moments merge in two sums: first of count_and_totals, and then of products_about.

/// The first row, with totals in place of means.
at::Tensor count_and_totals(const at::Tensor& moments);

/// The sums of products of deviations from the overall means.
at::Tensor products_about(const at::Tensor& moments, const at::Tensor& overall);

void set_moments(const at::Tensor& moments, const at::Tensor& overall, const at::Tensor& products);

}  // namespace devmetrics::ops
