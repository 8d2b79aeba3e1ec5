#include "ops/small_edits.h"

#include <ATen/EmptyTensor.h>

#include "ops/device_launch.h"

namespace devmetrics::ops {

bool SmallEdits::takes(const at::Tensor& tensor) const {
  constexpr int64_t kMostCells = 4096;
  const at::ScalarType dtype = tensor.scalar_type();
  if (tensor.device() != device_ || (dtype != at::kLong && dtype != at::kDouble) ||
      tensor.numel() > kMostCells || !tensor.is_contiguous())
    return false;
  const c10::OptionalDeviceGuard current(device_.is_cpu() ? std::nullopt : std::optional(device_));
  return can_fuse(tensor);
}

void SmallEdits::add(Kind kind, const at::Tensor& to, const at::Tensor& from) {
  edits_.push_back(
      {to.mutable_data_ptr(), from.defined() ? from.const_data_ptr() : nullptr, to.numel(), kind});
}

at::Tensor SmallEdits::copy_of(const at::Tensor& tensor) {
  at::Tensor copy = device_.is_cpu()
                        ? at::Tensor(at::detail::empty_cpu(tensor.sizes(), tensor.scalar_type()))
                        : tensor.new_empty(tensor.sizes());
  add(Kind::kCopy, copy, tensor);
  return copy;
}

void SmallEdits::run() const {
  if (device_.is_cpu()) {
    for (const kernels::CellEdit edit : edits_) {
      for (int64_t cell = 0; cell < edit.cells; ++cell) edit.apply(cell);
    }
    return;
  }
  for (size_t next = 0; next < edits_.size();) {
    kernels::CellEdits some{};
    while (next < edits_.size() && some.count < kernels::CellEdits::kMost)
      some.each[some.count++] = edits_[next++];
    const c10::DeviceGuard current(device_);
    DeviceLaunch(device_, "a metric's state").run(&kernels::DeviceKernels::edit_cells, some);
  }
}

}  // namespace devmetrics::ops
