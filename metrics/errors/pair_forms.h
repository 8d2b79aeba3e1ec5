#pragma once

#include "kernels/common/pairwise.h"
#include "kernels/common/row_terms.h"
#include "ops/views.h"

// The two forms in which pairs of elements are read: by the fused kernels, and by tensor ops.
namespace devmetrics::ops {

/// A pair as the kernels read it, with any copies that it takes. Several series are dimension 1.
struct PairViews {
  PairViews(const at::Tensor& y_pred, const at::Tensor& y, int64_t series);

  Series predictions;
  Series targets;
  kernels::PairProblem problem;  ///< With no formulas yet.
};

/// The samples of a pair as rows, with any copies that it takes. The term is the cosine at first.
struct RowViews {
  RowViews(const at::Tensor& y_pred, const at::Tensor& y);

  std::array<at::Tensor, 2> tables;
  kernels::RowTermsProblem problem;
};

at::Tensor pair_terms(kernels::PairFormula formula, const at::Tensor& x, const at::Tensor& y,
                      double parameter);

/// (outputs, 3, 3), of two (outputs, N) variables.
at::Tensor pair_moments(const at::Tensor& a, const at::Tensor& b);

}  // namespace devmetrics::ops
