#include "devmetrics/arbiter.h"

#include <atomic>

#include "placement/counters.h"
#include "placement/replicas.h"
#include "placement/transfer.h"

namespace devmetrics {

struct DeviceArbiter::Shared {
  explicit Shared(Policy table) : policy(std::move(table)), warned(policy.rows().size()) {}

  const Policy policy;
  std::vector<std::atomic_flag> warned;  // one for each row
  placement::Counters counters;
};

DeviceArbiter::DeviceArbiter() : DeviceArbiter(Policy()) {}

DeviceArbiter::DeviceArbiter(Policy policy)
    : shared_(std::make_shared<Shared>(std::move(policy))) {}

c10::Device DeviceArbiter::place_inputs(c10::Device home, std::span<at::Tensor> inputs) const {
  if (!home.is_cpu()) home = resolve(home);
  c10::SmallVector<c10::Device, 8> devices;
  for (const at::Tensor& input : inputs) {
    if (input.defined()) devices.push_back(input.device());
  }
  const Policy& table = shared_->policy;
  const auto [row, device] = table.match(home, devices);
  TORCH_CHECK_VALUE(row->run_on != Policy::RunOn::kNowhere, table.decide(home, devices).reason);
  if (row->warn && !shared_->warned[row - table.rows().data()].test_and_set()) {
    TORCH_WARN(table.decide(home, devices).reason);
  }
  placement::move_all(inputs, device, shared_->counters);
  return device;
}

at::Tensor DeviceArbiter::place_in(const Kernel& kernel, std::span<at::Tensor> inputs) const {
  const at::Tensor& home = kernel.replicas_->home();
  const c10::Device device = place_inputs(home.device(), inputs);
  return kernel.replicas_->on(device, home.scalar_type(), shared_->counters);
}

at::Tensor DeviceArbiter::place_in(const at::Tensor& kernel, std::span<at::Tensor> inputs) const {
  TORCH_CHECK_VALUE(kernel.defined(), "place: kernel is an undefined tensor");
  at::Tensor placed = kernel;
  placement::move_all({&placed, 1}, place_inputs(kernel.device(), inputs), shared_->counters);
  return placed;
}

Kernel DeviceArbiter::keep(const at::Tensor& tensor) const {
  TORCH_CHECK_VALUE(tensor.defined(), "keep: tensor is undefined");
  return Kernel(std::make_shared<Kernel::Replicas>(tensor));
}

at::Tensor DeviceArbiter::replica(const Kernel& kernel, c10::Device device,
                                  std::optional<at::ScalarType> dtype) const {
  return kernel.replicas_->on(resolve(device), dtype.value_or(kernel.tensor().scalar_type()),
                              shared_->counters);
}

Decision DeviceArbiter::explain_devices(c10::Device kernel, std::vector<c10::Device> inputs) const {
  for (c10::Device& input : inputs) input = resolve(input);
  return shared_->policy.decide(resolve(kernel), inputs);
}

at::Tensor DeviceArbiter::to(const at::Tensor& tensor, c10::Device device) const {
  at::Tensor moved = tensor;
  placement::move_all({&moved, 1}, resolve(device), shared_->counters);
  return moved;
}

std::vector<at::Tensor> DeviceArbiter::to(std::vector<at::Tensor> tensors,
                                          c10::Device device) const {
  placement::move_all(tensors, resolve(device), shared_->counters);
  return tensors;
}

Ledger DeviceArbiter::ledger() const { return shared_->counters.snapshot(); }

const Policy& DeviceArbiter::policy() const { return shared_->policy; }

}  // namespace devmetrics
