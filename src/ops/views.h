#pragma once

#include <ATen/core/Tensor.h>
#include <c10/util/FunctionRef.h>

#include <optional>

#include "kernels/common/summary.h"

// From tensors to what kernels take.
namespace devmetrics::ops {

std::optional<kernels::Dtype> kernel_dtype(at::ScalarType dtype);

/// Throws unless the tensor is defined and strided.
void check_dense(std::string_view op, const char* name, const at::Tensor& tensor);

/// Throws unless it is dense and has values: not meta or fake, and with its storage not freed.
void check_has_values(std::string_view op, const char* name, const at::Tensor& tensor);

/// Throws unless kernels read the dtype, or it is bool.
void check_real(std::string_view op, const char* name, const at::Tensor& tensor);

/// Throws if a tensor on the host holds NaN or infinity.
void check_finite(std::string_view op, const char* name, const at::Tensor& tensor);

/// A (B, series, ...) or (B, ...) tensor as a View of (batch, series, column). The dimensions
/// behind become the columns, which takes a copy only if they are not evenly spaced. If there are
/// none, the batch becomes the columns.
struct Series {
  Series(const at::Tensor& tensor, bool has_series);

  kernels::View view{};
  int64_t batch;
  int64_t columns = 1;
  bool fits_float;
  at::Tensor copy;
};

/// Of a tensor on the host that the kernels can read.
kernels::Summary summary_of(const at::Tensor& values);

/// Whether the last two dimensions are a crop, with rows long enough to be read where they are.
bool is_large_crop(const at::Tensor& maps);

/// Calls `read(y_pred, y)` with parts of a pair on the host that a Series reads where they are:
/// each map of a large crop, whose rows become the batch, or else the whole pair.
void for_each_even_part(const at::Tensor& y_pred, bool has_classes, const at::Tensor& y,
                        c10::function_ref<void(const at::Tensor&, const at::Tensor&)> read);

/// For channels last, say: the tensor as a vector in the order of its memory, if `other` has the
/// same layout. Otherwise it is the tensor itself.
at::Tensor in_memory_order(const at::Tensor& tensor, const at::Tensor& other);

/// Whether float32 holds every value of the dtype.
bool fits_float(at::ScalarType dtype);

/// The first two dimensions come first and the others last; those between have a stride of 0.
kernels::View view_of(const at::Tensor& tensor);

/// As users write it, such as "float32".
std::string dtype_name(at::ScalarType dtype);

}  // namespace devmetrics::ops
