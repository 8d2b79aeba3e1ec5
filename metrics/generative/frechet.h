#pragma once

#include <ATen/core/Tensor.h>

namespace devmetrics::ops {

/// The squared Fréchet distance between the Gaussians fitted to two sets of float64 moments on the
/// host, each of at least 2 samples.
double frechet_distance(const at::Tensor& moments, const at::Tensor& other);

}  // namespace devmetrics::ops
