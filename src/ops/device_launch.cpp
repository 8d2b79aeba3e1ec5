#include "ops/device_launch.h"

#include <ATen/ops/empty.h>
#include "devmetrics/stream_handle.h"

#include "kernels/registry.h"
#include "placement/devices.h"

namespace devmetrics::ops {

bool can_fuse(const at::Tensor& tensor) {
  return placement::is_plain_memory(tensor) &&
         (tensor.is_cpu() || kernels::usable_kernels(tensor.device()) != nullptr);
}

DeviceLaunch::DeviceLaunch(c10::Device device, std::string_view op)
    : kernels_(kernels::kernels_of(device.type())),
      device_(device),
      stream_(detail::current_stream_handle(device)),
      op_(op) {}

at::Tensor DeviceLaunch::allocate(size_t bytes) const {
  return at::empty({static_cast<int64_t>(bytes)}, at::device(device_).dtype(at::kByte));
}

void DeviceLaunch::check(kernels::DeviceKernels::Error error) const {
  TORCH_CHECK(error == nullptr, op_, ": a kernel failed to launch on ", device_, ": ", error);
}

}  // namespace devmetrics::ops
