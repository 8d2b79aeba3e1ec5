#pragma once

#include <optional>

#include "devmetrics/export.h"
#include "kernels/common/device_kernels.h"

namespace devmetrics::kernels::cuda {

/// Whether a CUDA stream is being captured, or nothing if torch has loaded no CUDA runtime. It
/// needs none of our kernels, so it also serves a build without nvcc.
DEVMETRICS_API std::optional<bool> is_capturing(void* stream);

/// Null in a build without nvcc.
DEVMETRICS_API const DeviceKernels* built_kernels();

}  // namespace devmetrics::kernels::cuda
