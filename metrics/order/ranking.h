#pragma once

#include <ATen/core/Tensor.h>

// Work on the order of values, on the host. Values are float64 vectors with no NaN.
namespace devmetrics::ops {

/// Only a loaded state that was tampered with can fail.
void require_whole(bool condition);

/// From 1, with ties sharing their mean.
at::Tensor ranks_of(const at::Tensor& values);

/// The mean of the middle two, if there are two.
at::Tensor median_of(const at::Tensor& values);

/// Tau-b, or Stuart's tau-c, in O(n log n) by Knight's method. NaN if either is constant.
double kendall_tau(const at::Tensor& x, const at::Tensor& y, bool variant_c);

}  // namespace devmetrics::ops
