#pragma once

#include <ATen/core/Tensor.h>

#include <span>

#include "placement/counters.h"

// The only code that copies between devices. Every device here has its index.
namespace devmetrics::placement {

/// Replaces each tensor that is elsewhere with its copy on `device`, ready for the current stream.
/// A tensor listed twice moves once, undefined ones are passed over, and the caller may reuse its
/// host buffers on return.
void move_all(std::span<at::Tensor> tensors, c10::Device device, Counters& counters);

/// A copy on another device that is complete on return, and so ready for every stream.
at::Tensor copy_complete(const at::Tensor& tensor, c10::Device device, Counters& counters);

}  // namespace devmetrics::placement
