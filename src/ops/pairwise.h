#pragma once

#include <ATen/core/Tensor.h>

#include "kernels/common/pairwise.h"

namespace devmetrics::ops {

/// Real dtypes, a batch dimension, and equal shapes; but (B,) goes with (B, 1).
void check_numeric_pair(std::string_view op, const at::Tensor& y_pred, const at::Tensor& y);

/// Moments are kept for each index of dimension 1.
int64_t outputs_of(const at::Tensor& y);

/// Adds a checked pair's terms into `values`: a sum as in sum.h, a maximum, or (outputs, 3, 3)
/// moments. If a term is not finite, then on the host it adds nothing and returns true, and on an
/// accelerator it raises `fault`.
bool add_pairs(std::string_view op, kernels::PairFormula formula, const at::Tensor& y_pred,
               const at::Tensor& y, const at::Tensor& values, const at::Tensor& samples,
               const at::Tensor& fault);

}  // namespace devmetrics::ops
