#pragma once

#include <ATen/core/Tensor.h>

#include <string_view>

#include "kernels/common/device_kernels.h"

namespace devmetrics::ops {

/// Whether fused kernels can read the tensor, whose device must be the current one.
bool can_fuse(const at::Tensor& tensor);

/// Launches fused kernels on the current stream of an accelerator that has them.
class DeviceLaunch {
 public:
  DeviceLaunch(c10::Device device, std::string_view op);

  const kernels::DeviceKernels& kernels() const { return *kernels_; }

  /// Memory from torch's allocator, which may be dropped as soon as its kernels are launched.
  template <class T>
  at::Tensor workspace(int64_t count) const {
    return allocate(count * sizeof(T));
  }

  /// Passes the stream last, and throws if the launch fails.
  template <class Kernel, class... Arguments>
  void run(Kernel kernels::DeviceKernels::* kernel, const Arguments&... arguments) const {
    check((kernels_->*kernel)(arguments..., stream_));
  }

 private:
  at::Tensor allocate(size_t bytes) const;
  void check(kernels::DeviceKernels::Error error) const;

  const kernels::DeviceKernels* kernels_;
  c10::Device device_;
  void* stream_;
  std::string_view op_;
};

}  // namespace devmetrics::ops
