#pragma once

#include <optional>

namespace devmetrics::kernels::cuda {

/// Whether a CUDA stream is being captured, or nothing if torch has loaded no CUDA runtime. It
/// needs none of our kernels, so it also serves a build without nvcc.
std::optional<bool> is_capturing(void* stream);

}  // namespace devmetrics::kernels::cuda
