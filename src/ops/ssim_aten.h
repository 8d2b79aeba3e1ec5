#pragma once

#include <ATen/core/Tensor.h>

#include "kernels/common/ssim.h"

namespace devmetrics::ops {

/// SSIM at every output, in the dtype of `taps`, from ops that any device has and none that waits.
/// The views and taps of `problem` are not used.
at::Tensor ssim_map_aten(const at::Tensor& y_pred, const at::Tensor& y, const at::Tensor& taps,
                         const kernels::SsimProblem& problem);

}  // namespace devmetrics::ops
