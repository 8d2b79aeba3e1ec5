#pragma once

#include <c10/core/Device.h>
#include <c10/core/ScalarType.h>

#include <memory>
#include <vector>

namespace devmetrics {

/// An array that torch did not allocate, for DeviceArbiter::borrow.
struct ForeignMemory {
  const void* data = nullptr;  ///< The element whose indices are all 0.
  std::vector<int64_t> sizes{};
  std::vector<int64_t> strides{};  ///< In elements, and may be negative. Empty means row-major.
  c10::ScalarType dtype = c10::ScalarType::Float;
  c10::Device device = c10::kCPU;  ///< Its data must be ready for the current stream there.

  /// Keeps the memory alive. It is released once no tensor and no queued work can read the memory.
  std::shared_ptr<const void> owner{};

  /// The dimensions whose stride is negative.
  std::vector<int64_t> reversed_dimensions() const {
    std::vector<int64_t> reversed;
    for (size_t dim = 0; dim < strides.size() && dim < sizes.size(); ++dim) {
      if (strides[dim] < 0 && sizes[dim] > 1) reversed.push_back(static_cast<int64_t>(dim));
    }
    return reversed;
  }
};

}  // namespace devmetrics
