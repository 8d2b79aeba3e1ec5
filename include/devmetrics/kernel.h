#pragma once

#include <ATen/core/Tensor.h>

#include <memory>

#include "devmetrics/export.h"

namespace devmetrics {

/// A constant tensor that crosses to each device once; DeviceArbiter::keep makes one. Copies of a
/// Kernel share its replicas. Do not write to a tensor that it hands out.
class DEVMETRICS_API Kernel {
 public:
  /// The copy at its home.
  const at::Tensor& tensor() const;
  c10::Device device() const { return tensor().device(); }

 private:
  friend class DeviceArbiter;
  class Replicas;

  explicit Kernel(std::shared_ptr<Replicas> replicas) : replicas_(std::move(replicas)) {}

  std::shared_ptr<Replicas> replicas_;
};

}  // namespace devmetrics
