#include "devmetrics/arbiter.h"

#include "placement/borrowed.h"
#include "placement/replicas.h"
#include "placement/shared.h"
#include "placement/transfer.h"

namespace devmetrics {
namespace detail {

Target make_target(std::optional<c10::Device> device, std::optional<at::ScalarType> dtype,
                   bool contiguous, bool is_nest) {
  TORCH_CHECK_TYPE(!is_nest || !dtype || at::isFloatingType(*dtype), "dtype is ",
                   c10::getDtypeNames(*dtype).first,
                   ", but for a container or a module it casts only floats, and so must be a float "
                   "type; cast other tensors one by one");
  if (device) device = DeviceArbiter::resolve(*device);
  return {device, dtype, contiguous, is_nest};
}

void move(const DeviceArbiter& arbiter, std::span<at::Tensor> tensors, const Target& target,
          int64_t passed_over) {
  placement::move_all(tensors, target, arbiter.shared_->counters);
  arbiter.shared_->counters.count_skipped(passed_over);
}

at::Tensor copy_to_align(const DeviceArbiter& arbiter, const at::Tensor& tensor) {
  at::Tensor copy = tensor.clone();
  arbiter.shared_->counters.count_reordering(copy);
  return copy;
}

}  // namespace detail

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
  placement::move_all(inputs, {.device = device}, shared_->counters);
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
  placement::move_all({&placed, 1}, {.device = place_inputs(kernel.device(), inputs)},
                      shared_->counters);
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

at::Tensor DeviceArbiter::borrow(const ForeignMemory& memory, std::optional<c10::Device> device,
                                 std::optional<at::ScalarType> dtype, bool contiguous) const {
  const detail::Target target = detail::make_target(device, dtype, contiguous, /*is_nest=*/false);
  placement::release_finished_owners();
  at::Tensor tensor = placement::wrap(memory, resolve(memory.device));
  if (const std::vector<int64_t> reversed = memory.reversed_dimensions(); !reversed.empty()) {
    tensor = tensor.flip(reversed);
    shared_->counters.count_reordering(tensor);
    if (!target.copies(tensor)) return tensor;
  }
  placement::move_all({&tensor, 1}, target, shared_->counters);
  return tensor;
}

Ledger DeviceArbiter::ledger() const { return shared_->counters.snapshot(); }

const Policy& DeviceArbiter::policy() const { return shared_->policy; }

}  // namespace devmetrics
