// The only file with c10d.
#include "core/collectives.h"

#include <c10/core/DeviceGuard.h>

#include <torch/csrc/distributed/c10d/GroupRegistry.hpp>
#include <torch/csrc/distributed/c10d/ProcessGroup.hpp>

namespace devmetrics {

Ranks Ranks::named(const std::string& group_name) {
  return c10d::resolve_process_group(group_name);
}

Collectives::Collectives(const Ranks& ranks, DeviceArbiter arbiter,
                         c10::function_ref<std::vector<c10::Device>()> state_devices)
    : group_(ranks.group()), arbiter_(std::move(arbiter)) {
  if (size() == 1) return;
  const std::vector<c10::Device> served = group_->getDeviceTypes();
  if (served.empty() || std::ranges::any_of(served, &c10::Device::is_cpu)) return;
  const std::vector<c10::Device> own = state_devices();
  const auto found = std::ranges::find(own, served.front().type(), &c10::Device::type);
  device_ = DeviceArbiter::resolve(
      group_->getBoundDeviceId().value_or(found != own.end() ? *found : served.front()));
}

int Collectives::rank() const { return group_ == nullptr ? 0 : group_->getRank(); }
int Collectives::size() const { return group_ == nullptr ? 1 : group_->getSize(); }

at::Tensor Collectives::maximum(const at::Tensor& values) const {
  return reduce(values, /*sums=*/false);
}
at::Tensor Collectives::sum(const at::Tensor& values) const {
  return reduce(values, /*sums=*/true);
}

at::Tensor Collectives::reduce(const at::Tensor& values, bool sums) const {
  const c10::DeviceGuard current(device_);
  std::vector<at::Tensor> tensors{device_.is_cpu() ? values.clone() : arbiter_.to(values, device_)};
  c10d::AllreduceOptions options;
  options.reduceOp = sums ? c10d::ReduceOp::SUM : c10d::ReduceOp::MAX;
  group_->allreduce(tensors, options)->wait();
  return arbiter_.to(tensors.front(), at::kCPU);
}

std::vector<at::Tensor> Collectives::gather(const at::Tensor& values) const {
  const c10::DeviceGuard current(device_);
  std::vector<at::Tensor> own{arbiter_.to(values, device_)};
  const at::Tensor all = own.front().new_empty({size(), values.size(0)});
  std::vector<std::vector<at::Tensor>> rows{all.unbind()};
  group_->allgather(rows, own)->wait();
  return arbiter_.to(all, at::kCPU).unbind();
}

}  // namespace devmetrics
