#pragma once

#include <ATen/core/Tensor.h>

#include <memory>

#include "devmetrics/export.h"

namespace devmetrics {

/// A constant tensor that an operation owns, such as a filter's window, with a cached copy for each
/// device. DeviceArbiter::keep makes one. Copies of a Kernel share the cache. Do not write to a
/// tensor that it gives you.
class DEVMETRICS_API Kernel {
 public:
  /// The copy on the device that the original tensor was on.
  const at::Tensor& tensor() const;
  c10::Device device() const { return tensor().device(); }

 private:
  friend class DeviceArbiter;
  class Replicas;

  explicit Kernel(std::shared_ptr<Replicas> replicas) : replicas_(std::move(replicas)) {}

  std::shared_ptr<Replicas> replicas_;
};

}  // namespace devmetrics
