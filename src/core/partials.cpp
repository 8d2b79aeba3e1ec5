#include "core/partials.h"

#include <algorithm>

#include "placement/devices.h"

namespace devmetrics {

using detail::WholeState;

void Partials::close(State& opened) {
  WholeState::keep(opened);
  for (Partial& partial : partials_) {
    if (&partial.state == &opened) partial.written_at = ++writes_;
  }
}

void Partials::lend_agreed(State& state) const {
  for (const Partial& other : partials_) {
    if (&other.state != &state) WholeState::adopt_agreed(state, other.state);
  }
}

const State* Partials::find(c10::Device device) const {
  for (const Partial& partial : partials_) {
    if (partial.state.device() == device && partial.may_have_samples()) return &partial.state;
  }
  return nullptr;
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

std::vector<State> Partials::frozen() {
  std::vector<State> states;
  for (Partial& partial : partials_) {
    if (!partial.may_have_samples()) continue;
    follow_current_stream(partial);
    states.push_back(WholeState::frozen(partial.state));
  }
  return states;
}

void Partials::gather(c10::Device device) {
  const auto is_elsewhere = [&](const Partial& each) { return each.state.device() != device; };
  if (std::ranges::any_of(partials_, &Partial::may_have_samples) &&
      std::ranges::any_of(partials_, is_elsewhere)) {
    State merged = WholeState::make(layout_, device);
    for (const State& part : frozen()) WholeState::merge(merged, part, arbiter_);
    // Into the partial that is there, if there is one, since a graph may point at it.
    Partial& kept = acquire(device);
    WholeState::clear(kept.state, kept.in_graph);
    merge(merged);
  }
  std::erase_if(partials_, is_elsewhere);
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
  State& state = open(other.device());
  WholeState::transact(state, [&] {
    lend_agreed(state);
    WholeState::merge(state, other, arbiter_);
  });
  close(state);
}

void Partials::age(const detail::Window& window) {
  for (Partial& partial : partials_) {
    if (!partial.may_have_samples()) continue;
    follow_current_stream(partial);
    WholeState::age(partial.state, window);
  }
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
  State blank = (is_scratch_ ? WholeState::scratch : WholeState::make)(layout_, device);
  return partials_.emplace_back(Partial{std::move(blank), placement::current_stream(device)});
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
