#pragma once

#include <ATen/core/Tensor.h>

#include <optional>

namespace devmetrics::detail {

/// What `to` was asked for. The device has been resolved.
struct Target {
  std::optional<c10::Device> device{};
  std::optional<at::ScalarType> dtype{};
  bool contiguous = false;
  bool casts_floats_only = false;  ///< So that the labels in a batch stay integers.

  c10::Device device_for(const at::Tensor& tensor) const {
    return device ? *device : tensor.device();
  }

  at::ScalarType dtype_for(const at::Tensor& tensor) const {
    const bool casts = dtype && (!casts_floats_only || tensor.is_floating_point());
    return casts ? *dtype : tensor.scalar_type();
  }

  bool moves(const at::Tensor& tensor) const { return device && tensor.device() != *device; }
  bool casts(const at::Tensor& tensor) const { return dtype_for(tensor) != tensor.scalar_type(); }
  bool reorders(const at::Tensor& tensor) const {
    return contiguous && tensor.layout() == at::kStrided && !tensor.is_contiguous();
  }

  /// The one test behind both `will_copy` and `to`.
  bool copies(const at::Tensor& tensor) const {
    return moves(tensor) || casts(tensor) || reorders(tensor);
  }
};

}  // namespace devmetrics::detail
