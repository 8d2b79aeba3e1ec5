#pragma once

#include <ATen/core/Tensor.h>

#include "devmetrics/export.h"
#include "devmetrics/image_options.h"

/// Scores of one batch, as tensors on the inputs' device: float64 if an input is, or else float32.
/// They are differentiable in both inputs and never wait, so a bad value gives NaN, not an error.
namespace devmetrics::functional {

/// How the images' scores are combined. An image whose mask is empty is left out, or with kNone its
/// score is NaN.
enum class Reduction : uint8_t { kMean, kSum, kNone };

DEVMETRICS_API at::Tensor ssim(const at::Tensor& y_pred, const at::Tensor& y,
                               const metrics::SSIMOptions& options = {},
                               Reduction reduction = Reduction::kMean, const at::Tensor& mask = {});

DEVMETRICS_API at::Tensor ms_ssim(const at::Tensor& y_pred, const at::Tensor& y,
                                  const metrics::MSSSIMOptions& options = {},
                                  Reduction reduction = Reduction::kMean);
DEVMETRICS_API at::Tensor ms_ssim(const at::Tensor& y_pred, const at::Tensor& y,
                                  const metrics::MSSSIMOptions& options, Reduction reduction,
                                  const at::Tensor& mask);

DEVMETRICS_API at::Tensor psnr(const at::Tensor& y_pred, const at::Tensor& y,
                               const metrics::PSNROptions& options = {},
                               Reduction reduction = Reduction::kMean, const at::Tensor& mask = {});

/// SSIM at each pixel of each channel. A crop or a valid border makes it smaller than the image.
DEVMETRICS_API at::Tensor ssim_map(const at::Tensor& y_pred, const at::Tensor& y,
                                   const metrics::SSIMOptions& options = {});

namespace detail {

/// From "mean", "sum" or "none".
DEVMETRICS_API Reduction reduction_named(std::string_view name);

}  // namespace detail
}  // namespace devmetrics::functional
