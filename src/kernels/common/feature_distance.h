#pragma once

#include <cstdint>

namespace devmetrics::kernels {

/// LPIPS's head: at each pixel, the weighted squared distance between two vectors of features, once
/// each is scaled to unit length. The features are dense, with their channels last.
struct FeatureDistanceProblem {
  static constexpr float kEpsilon = 1e-10F;  ///< It is added to each length.

  const float* features[2];
  const float* weights;
  int64_t pixels;    ///< Of all the images.
  int64_t channels;  ///< A multiple of 16.

  /// One for each pixel. The forward pass writes the distances, and the backward pass reads their
  /// gradients.
  float* distances;
  float* gradients[2];  ///< Null where one is not wanted, and both for the forward pass.
};

}  // namespace devmetrics::kernels
