#pragma once

#include <c10/util/FunctionRef.h>

#include "devmetrics/arbiter.h"
#include "devmetrics/ranks.h"

namespace devmetrics {

/// Blocking collectives on flat host tensors, which go by way of the device that the back end
/// needs.
class Collectives {
 public:
  /// `state_devices` are where the caller keeps its state. A group that is bound to no device uses
  /// the first of them that it serves, or else the current one.
  Collectives(const Ranks& ranks, DeviceArbiter arbiter,
              c10::function_ref<std::vector<c10::Device>()> state_devices);

  int rank() const;
  int size() const;

  at::Tensor maximum(const at::Tensor& values) const;
  at::Tensor sum(const at::Tensor& values) const;

  /// One tensor for each rank, in order. All have the same size.
  std::vector<at::Tensor> gather(const at::Tensor& values) const;

 private:
  at::Tensor reduce(const at::Tensor& values, bool sums) const;

  c10d::ProcessGroup* group_;
  DeviceArbiter arbiter_;
  c10::Device device_ = c10::kCPU;
};

}  // namespace devmetrics
