#pragma once

#include <ATen/core/Tensor.h>

// Centred moments, laid out as StateKind::kMoments says. Nothing here waits.
namespace devmetrics::ops {

/// Chan, Golub and LeVeque's pairwise update. Either may have no samples.
void merge_moments(const at::Tensor& moments, const at::Tensor& other);

/// (N, D) rows of any dtype, less their mean.
class CentredRows {
 public:
  explicit CentredRows(const at::Tensor& rows);

  /// By one GEMM, with no temporary of the moments' size.
  void add_to(const at::Tensor& moments) const;

  /// Of these rows alone.
  at::Tensor moments() const;

 private:
  at::Tensor deviations_;  // and a row to spare
  at::Tensor mean_;
};

/// Of (..., N, D) rows with (..., N) weights, all finite and in the widest float.
at::Tensor weighted_moments(const at::Tensor& rows, const at::Tensor& weights);

/// The same for each of `count` parts, along a new first dimension. `parts` has each row's.
/// Rows of more than a few variables must be a single set.
at::Tensor moments_of_parts(const at::Tensor& rows, const at::Tensor& weights,
                            const at::Tensor& parts, int64_t count);

/// Merges the sets of moments along the first dimension.
at::Tensor merged_moments(const at::Tensor& sets);

// Many sets of moments merge in two sums: first of count_and_totals, and then of deviations_from.

/// The first row, with totals in place of means.
at::Tensor count_and_totals(const at::Tensor& moments);

/// A row with the sums of the deviations from the overall means, and then the sums of their
/// products.
at::Tensor deviations_from(const at::Tensor& moments, const at::Tensor& overall);

void set_moments(const at::Tensor& moments, const at::Tensor& overall,
                 const at::Tensor& deviations);

}  // namespace devmetrics::ops
