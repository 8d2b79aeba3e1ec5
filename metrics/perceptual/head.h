#pragma once

#include <ATen/core/Tensor.h>

namespace devmetrics::ops {

/// For each image, the mean of a kernels::FeatureDistanceProblem. The features are float32, of the
/// shape (B, C, H, W). Autograd records it if it is on.
at::Tensor feature_distances(const at::Tensor& one, const at::Tensor& other,
                             const at::Tensor& weights);

}  // namespace devmetrics::ops
