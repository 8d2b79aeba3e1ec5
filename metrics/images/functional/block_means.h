#pragma once

#include <ATen/core/Tensor.h>

namespace devmetrics::ops {

/// Gives `means` the gradient of the means of the 2×2 blocks of (B, C, H, W) planes, without an odd
/// last line. torch's own pooling takes several times as long in both directions.
at::Tensor as_block_means(const at::Tensor& means, const at::Tensor& planes);

}  // namespace devmetrics::ops
