#pragma once

#include <ATen/core/Tensor.h>

#include "metrics/images/image_spec.h"

// These run while torch.compile traces too, so they take sizes as symbols. A mask may be undefined.
namespace devmetrics::ops {

inline constexpr const char* kRangeExceeded =
    "the values of y span more than 1.5 times data_range, so the score is probably not the one you "
    "want; set data_range to the span of possible values (unset, it is 1 for floats and 255 for "
    "uint8)";

void check_window(const SsimSpec& spec);

void check_ssim(const SsimSpec& spec, const at::Tensor& y_pred, const at::Tensor& y,
                const at::Tensor& mask);
void check_ms_ssim(const MsSsimSpec& spec, const at::Tensor& y_pred, const at::Tensor& y,
                   const at::Tensor& mask);
void check_psnr(const ImageSpec& spec, const at::Tensor& y_pred, const at::Tensor& y,
                const at::Tensor& mask);

/// If PSNR would probably take the wrong dimensions of this shape for images, what to say; or else
/// nothing.
std::string doubt_about_images(at::IntArrayRef shape);

/// Finds out why a pair on the host has no finite score, and says so.
[[noreturn]] void throw_not_finite(std::string_view op, const at::Tensor& y_pred,
                                   const at::Tensor& y, const at::Tensor& mask);

}  // namespace devmetrics::ops
