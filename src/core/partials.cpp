#include "core/partials.h"

#include <algorithm>

#include "placement/devices.h"

namespace devmetrics {

using detail::WholeState;

namespace {

/// The tensors that an update writes in place. It only ever replaces the others.
std::vector<at::Tensor> written_in_place(const State& state) {
  std::vector<at::Tensor> tensors;
  const std::vector<StateSpec>& specs = WholeState::layout(state).specs;
  for (size_t i = 0; i < specs.size(); ++i) {
    const StateKind kind = specs[i].kind;
    const bool is_idle = kind == StateKind::kFault && state.device().is_cpu();
    if (state[{i}].defined() && kind != StateKind::kList && kind != StateKind::kAgreed && !is_idle)
      tensors.push_back(state[{i}]);
  }
  return tensors;
}

}  // namespace

std::function<void()> Partials::checkpoint(c10::Device device) {
  const Partial& partial = acquire(device);
  std::vector<at::Tensor> values = written_in_place(partial.state);
  for (at::Tensor& value : values) value = value.clone();
  return [this, device, before = partial, values = std::move(values)] {
    const std::vector<at::Tensor> targets = written_in_place(before.state);
    for (size_t i = 0; i < values.size(); ++i) targets[i].copy_(values[i]);
    acquire(device) = before;
  };
}

int64_t Partials::fixed_bytes(c10::Device device) {
  int64_t bytes = 0;
  for (const at::Tensor& tensor : written_in_place(acquire(device).state))
    bytes += static_cast<int64_t>(tensor.nbytes());
  return bytes;
}

bool Partials::may_have_samples() const {
  return std::ranges::any_of(partials_, &Partial::may_have_samples);
}

c10::Device Partials::latest_device() const {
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

std::vector<c10::Device> Partials::devices() const {
  std::vector<c10::Device> all;
  all.reserve(partials_.size());
  for (const Partial& partial : partials_) all.push_back(partial.state.device());
  return all;
}

State Partials::gathered(c10::Device device) {
  State merged = WholeState::make(layout_, device);
  for (Partial& partial : partials_) {
    if (!partial.may_have_samples()) continue;
    follow_current_stream(partial);
    WholeState::merge(merged, partial.state, arbiter_);
  }
  return merged;
}

void Partials::gather(c10::Device device) {
  const auto is_elsewhere = [&](const Partial& each) { return each.state.device() != device; };
  if (may_have_samples() && std::ranges::any_of(partials_, is_elsewhere)) {
    // Into the partial that is there, if there is one, since a graph may point at it.
    const State merged = gathered(device);
    Partial& kept = acquire(device);
    WholeState::clear(kept.state, kept.in_graph);
    merge(merged);
  }
  std::erase_if(partials_, is_elsewhere);
}

std::vector<State> Partials::copies() {
  std::vector<State> states;
  for (Partial& partial : partials_) {
    if (!partial.may_have_samples()) continue;
    follow_current_stream(partial);
    states.push_back(WholeState::make(layout_, partial.state.device()));
    WholeState::merge(states.back(), partial.state, arbiter_);
  }
  return states;
}

void Partials::check_merges(const State& other) const {
  for (const Partial& partial : partials_) WholeState::check_merges(partial.state, other);
}

void Partials::check_graphs_take(const State& other) const {
  for (const Partial& partial : partials_) {
    if (partial.in_graph) WholeState::check_merges(partial.state, other);
  }
}

void Partials::merge(const State& other) {
  update(other.device(), [&](State& state) { WholeState::merge(state, other, arbiter_); });
}

void Partials::reset() {
  for (Partial& partial : partials_) {
    follow_current_stream(partial);
    WholeState::clear(partial.state, partial.in_graph);
    partial.written_at = 0;
  }
}

Partials::Partial& Partials::acquire(c10::Device device) {
  for (Partial& partial : partials_) {
    if (partial.state.device() != device) continue;
    follow_current_stream(partial);
    return partial;
  }
  return partials_.emplace_back(
      Partial{WholeState::make(layout_, device), placement::current_stream(device)});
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
  for (const at::Tensor& tensor : WholeState::tensors(partial.state)) {
    if (tensor.defined() && !tensor.is_cpu()) placement::keep_alive_on(tensor, *now);
  }
  partial.stream = now;
}

}  // namespace devmetrics
