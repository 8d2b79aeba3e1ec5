#pragma once

#include <ATen/core/Tensor.h>

#include <span>
#include <string_view>

#include "kernels/common/image_sum.h"
#include "ops/device_launch.h"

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

/// Adds a device kernel's sums, `tiles_per_image` for each image, in one launch.
void add_sums(const ImageTally& tally, const ScoredPair& pair, const DeviceLaunch& launch,
              const kernels::ImageSum* tiles, int64_t tiles_per_image);

/// Runs a device kernel over its tiles, and adds their sums: two launches.
template <class Kernel, class Problem>
void add_on_device(const ImageTally& tally, const ScoredPair& pair, const DeviceLaunch& launch,
                   Kernel kernel, const Problem& problem, int64_t tiles_per_image) {
  const at::Tensor memory = launch.workspace<kernels::ImageSum>(pair.y.size(0) * tiles_per_image);
  auto* tiles = static_cast<kernels::ImageSum*>(memory.mutable_data_ptr());
  launch.run(kernel, problem, tiles);
  add_sums(tally, pair, launch, tiles, tiles_per_image);
}

/// The ATen form, for one sum an image. On an accelerator it raises the flag instead of throwing.
void add_sums(const ImageTally& tally, const ScoredPair& pair, const at::Tensor& sums);

}  // namespace devmetrics::ops
