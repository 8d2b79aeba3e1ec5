#pragma once

#include <ATen/core/Tensor.h>

#include <span>
#include <string_view>

#include "kernels/common/image_sum.h"

namespace devmetrics::ops {

/// The state that image ops add into, on the inputs' device.
struct ImageTally {
  const at::Tensor& images;
  const at::Tensor& total;  ///< Of their scores; see sum.h.
  const at::Tensor& not_finite;
  const at::Tensor& range_exceeded;
};

/// A checked pair, and how its sums become scores.
struct ScoredPair {
  std::string_view op;
  const at::Tensor& y_pred;
  const at::Tensor& y;
  kernels::ImageScoring scoring;
};

/// Adds a CPU kernel's sums, or throws if one is not finite.
void add_sums(const ImageTally& tally, const ScoredPair& pair,
              std::span<const kernels::ImageSum> sums);

/// The ATen form, for one sum an image. On an accelerator it raises the flag instead of throwing.
void add_sums(const ImageTally& tally, const ScoredPair& pair, const at::Tensor& sums);

}  // namespace devmetrics::ops
