#include "core/partials.h"

#include <ATen/ops/zeros.h>
#include <c10/core/InferenceMode.h>

#include <algorithm>

#include "ops/sum.h"
#include "placement/devices.h"

namespace devmetrics {

Slot Partials::declare(StateSpec spec) {
  TORCH_CHECK(partials_.empty(), "state '", spec.name, "' is declared after an update");
  has_lists_ = has_lists_ || spec.kind == StateKind::kList;
  specs_.push_back(std::move(spec));
  return {specs_.size() - 1};
}

bool Partials::may_have_samples() const {
  return std::ranges::any_of(partials_, &Partial::may_have_samples);
}

c10::Device Partials::busiest_device() const {
  c10::Device device = at::kCPU;
  int64_t latest = -1;
  for (const Partial& partial : partials_) {
    if (partial.state.device().is_cpu() || !partial.may_have_samples()) continue;
    if (partial.written_at <= latest) continue;
    latest = partial.written_at;
    device = partial.state.device();
  }
  return device;
}

State Partials::gathered(c10::Device device, const DeviceArbiter& arbiter) {
  State merged = zeros(device);
  for (Partial& partial : partials_) {
    if (!partial.may_have_samples()) continue;
    follow_current_stream(partial);
    std::vector<at::Tensor> tensors = partial.state.tensors_;
    for (size_t i = 0; i < specs_.size(); ++i) {
      if (specs_[i].kind == StateKind::kSum) tensors[i] = ops::sum_fit_for(tensors[i], device);
      if (tensors[i].scalar_type() == at::kDouble)
        tensors[i] = tensors[i].to(ops::widest_float(device));
    }
    merge_into(merged, arbiter.to(std::move(tensors), device));
  }
  return merged;
}

void Partials::gather(c10::Device device, const DeviceArbiter& arbiter) {
  const auto is_elsewhere = [&](const Partial& each) { return each.state.device() != device; };
  if (std::ranges::none_of(partials_, is_elsewhere)) return;
  if (!may_have_samples()) {
    std::erase_if(partials_, is_elsewhere);
    return;
  }
  // Into the partial that is there, if there is one, since a graph may point at it.
  const State merged = gathered(device, arbiter);
  update(device, [&](State& state) {
    clear(state);
    merge_into(state, merged.tensors_);
  });
  std::erase_if(partials_, is_elsewhere);
}

Partials Partials::clone() {
  Partials copy;
  copy.specs_ = specs_;
  copy.has_lists_ = has_lists_;
  copy.merge(*this);
  return copy;
}

void Partials::merge(Partials& other) {
  for (Partial& theirs : other.partials_) {
    if (!theirs.may_have_samples()) continue;
    follow_current_stream(theirs);
    update(theirs.state.device(), [&](State& ours) { merge_into(ours, theirs.state.tensors_); });
  }
}

void Partials::reset() {
  for (Partial& partial : partials_) {
    follow_current_stream(partial);
    clear(partial.state);
    partial.written_at = 0;
  }
}

State Partials::zeros(c10::Device device) const {
  // Inference tensors could not be updated outside inference mode.
  const c10::InferenceMode normal_tensors(false);
  std::vector<at::Tensor> tensors;
  tensors.reserve(specs_.size());
  for (const StateSpec& spec : specs_) {
    std::vector<int64_t> shape = spec.shape;
    if (spec.kind == StateKind::kList) shape.insert(shape.begin(), 0);
    const at::ScalarType dtype = spec.dtype == at::kDouble ? ops::widest_float(device) : spec.dtype;
    tensors.push_back(spec.kind == StateKind::kSum
                          ? ops::zero_sum(device)
                          : at::zeros(shape, at::device(device).dtype(dtype)));
  }
  return State(std::move(tensors));
}

void Partials::clear(State& state) const {
  for (size_t i = 0; i < specs_.size(); ++i) {
    at::Tensor& tensor = state.tensors_[i];
    if (specs_[i].kind == StateKind::kList) {
      tensor = tensor.slice(0, 0, 0);
    } else {
      tensor.zero_();
    }
  }
}

void Partials::merge_into(State& state, const std::vector<at::Tensor>& tensors) const {
  for (size_t i = 0; i < specs_.size(); ++i) {
    switch (specs_[i].kind) {
      case StateKind::kCount:
      case StateKind::kSum:
        ops::merge_sums(state.tensors_[i], tensors[i]);
        break;
      case StateKind::kList:
        state.extend({i}, tensors[i].size(0)).copy_(tensors[i]);
        break;
      case StateKind::kFault:
      case StateKind::kWarning:
        state.tensors_[i].bitwise_or_(tensors[i]);
        break;
    }
  }
}

Partials::Partial& Partials::acquire(c10::Device device) {
  for (Partial& partial : partials_) {
    if (partial.state.device() != device) continue;
    follow_current_stream(partial);
    return partial;
  }
  const std::optional<c10::Stream> stream = placement::current_stream(device);
  // Each replay would zero it again.
  TORCH_CHECK(!stream || !placement::is_capturing(*stream), "the metric has no state on ", device,
              " yet, and it cannot be made while a graph is being captured; call update() and "
              "reset() once before the capture");
  return partials_.emplace_back(Partial{zeros(device), stream});
}

void Partials::follow_current_stream(Partial& partial) {
  if (!partial.stream) return;
  const std::optional<c10::Stream> now = placement::current_stream(partial.state.device());
  if (placement::is_capturing(*now)) {
    partial.in_graph = true;
    return;  // a graph cannot wait for work outside it; replays are the caller's to order
  }
  if (now == partial.stream) return;
  placement::order_after(*partial.stream, *now);
  for (const at::Tensor& tensor : partial.state.tensors_) placement::keep_alive_on(tensor, *now);
  partial.stream = now;
}

}  // namespace devmetrics
