#pragma once

#include <optional>

#include "ops/image_tally.h"

namespace devmetrics::ops {

void check_psnr(const at::Tensor& y_pred, const at::Tensor& y, std::optional<double> data_range);

/// Scores a checked, non-empty pair on one device.
void add_psnr(const at::Tensor& y_pred, const at::Tensor& y, std::optional<double> data_range,
              const ImageTally& tally);

}  // namespace devmetrics::ops
