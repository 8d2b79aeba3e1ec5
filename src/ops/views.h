#pragma once

#include <ATen/core/Tensor.h>

#include <optional>

#include "kernels/common/view.h"

// From tensors to what kernels take.
namespace devmetrics::ops {

std::optional<kernels::Dtype> kernel_dtype(at::ScalarType dtype);

/// Throws unless the tensor is defined and strided.
void check_dense(std::string_view op, const char* name, const at::Tensor& tensor);

/// Whether float32 holds every value of the dtype.
bool fits_float(at::ScalarType dtype);

/// The first two dimensions come first and the others last; those between have a stride of 0.
kernels::View image_view(const at::Tensor& tensor);

/// As users write it, such as "float32".
std::string dtype_name(at::ScalarType dtype);

}  // namespace devmetrics::ops
