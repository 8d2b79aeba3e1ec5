#pragma once

#include <ATen/core/Tensor.h>

#include "devmetrics/foreign_memory.h"

// Tensors over foreign memory. No allocator guards such memory, so when the last tensor goes, its
// owner is held until the streams that used it have caught up.
namespace devmetrics::placement {

/// Over the same elements, in rising order of address: negative strides lose their sign.
at::Tensor wrap(const ForeignMemory& memory, c10::Device device);

/// Work on the current stream may read the tensor.
void note_use_if_borrowed(const at::Tensor& tensor);

/// Never waits.
void release_finished_owners();

}  // namespace devmetrics::placement
