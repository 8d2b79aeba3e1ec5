#include "core/whole_state.h"

#include <ATen/ops/cat.h>

#include <cmath>

#include "ops/memory.h"
#include "ops/moments.h"
#include "ops/small_edits.h"
#include "ops/sum.h"

namespace devmetrics::detail {
namespace {

std::optional<ops::SmallEdits::Kind> edit_that_merges(const StateSpec& spec) {
  using enum ops::SmallEdits::Kind;
  if (spec.kind == StateKind::kSum) return kAddReals;
  if (spec.dtype != at::kLong) return std::nullopt;
  if (spec.kind == StateKind::kCount) return kAddIntegers;
  if (spec.kind == StateKind::kFault || spec.kind == StateKind::kWarning) return kBitwiseOr;
  return std::nullopt;
}

}  // namespace

at::Scalar blank_value(StateKind kind) {
  if (kind == StateKind::kMinimum) return HUGE_VAL;
  if (kind == StateKind::kMaximum) return -HUGE_VAL;
  return kind == StateKind::kAgreed ? State::kNotAgreed : 0;
}

bool holds_data(StateKind kind) {
  return kind != StateKind::kFault && kind != StateKind::kWarning && kind != StateKind::kAgreed &&
         kind != StateKind::kLabels;
}

void merge_values(StateKind kind, const at::Tensor& own, const at::Tensor& value) {
  if (kind == StateKind::kMoments) return ops::merge_moments(own, value);
  if (kind == StateKind::kCount || kind == StateKind::kSum) return ops::add_to_sum(own, value);
  own.copy_(kind == StateKind::kMinimum ? own.minimum(value) : own.maximum(value));
}

at::Tensor samples_in(const State& state) {
  const at::Tensor& counts = state[WholeState::layout(state).counted];
  if (!counts.defined()) return state[State::kSamples].mul(0);
  return counts.dim() == 0 ? counts : counts.sum();
}

void throw_fault(const Layout& layout, Slot slot) {
  C10_THROW_ERROR(ValueError, c10::str(layout.metric, ": ", layout.specs[slot.index].message,
                                       ". The batch was not counted"));
}

bool WholeState::sets_rows_aside(const State& state) {
  const c10::DeviceType type = state.device().type();
  return !state.is_scratch_ && (type == c10::kXLA || type == c10::kLazy);
}

void WholeState::set_aside(State& state, Slot list, const at::Tensor& rows) {
  state.set_aside_[list.index].push_back(
      rows.to(state[list].scalar_type(), /*non_blocking=*/false, /*copy=*/true));
}

void WholeState::join_set_aside(State& state, Slot list) {
  std::vector<at::Tensor> parts = std::exchange(state.set_aside_[list.index], {});
  if (parts.empty()) return;
  parts.insert(parts.begin(), state[list]);
  state.tensors_[list.index] = at::cat(parts);
  state.room_[list.index].reset();
}

State WholeState::frozen(const State& state) {
  State copy = state;
  ops::SmallEdits edits(state.device());
  for (size_t i = 0; i < copy.tensors_.size(); ++i) {
    join_set_aside(copy, {i});
    copy.room_[i].reset();
    at::Tensor& tensor = copy.tensors_[i];
    if (!tensor.defined() || copy.spec({i}).kind == StateKind::kList) continue;
    tensor = edits.takes(tensor) ? edits.copy_of(tensor) : tensor.clone();
  }
  edits.run();
  return copy;
}

void WholeState::thaw(State& state) {
  for (size_t i = 0; i < state.tensors_.size(); ++i) {
    if (!state[{i}].defined() || state.spec({i}).kind != StateKind::kList) continue;
    const at::Tensor rows = std::exchange(state.tensors_[i], state[{i}].slice(0, 0, 0));
    state.add({i}, rows);
  }
  state.undo_.clear();
}

void WholeState::check_merges(const State& state, const State& other) {
  if (state.is_blank_ || other.is_blank_) return;
  State trial = state;  // shares the values, which neither call below writes
  adopt_agreed(trial, other);
  for (size_t i = 0; i < state.tensors_.size(); ++i) {
    if (!state[{i}].defined() || !other[{i}].defined()) continue;
    if (state.spec({i}).kind == StateKind::kLabels) continue;
    at::DimVector shape(*other.shape_of({i}));
    if (follows_labels(*state.layout_, {i})) shape.front() = labels(state).size();
    trial.shaped({i}, shape);
  }
}

void WholeState::add_labels(State& state, const LabelTable& labels, const DeviceArbiter& arbiter) {
  const Layout& layout = *state.layout_;
  const LabelTable known = WholeState::labels(state);
  const LabelTable all = known.joined(labels);
  if (all.size() == known.size()) return;
  std::vector<Slot> growing;
  double numbers = 0;
  for (size_t i = 0; i < layout.specs.size(); ++i) {
    if (!follows_labels(layout, {i}) || !state[{i}].defined()) continue;
    growing.push_back({i});
    numbers += static_cast<double>(state[{i}].numel()) / static_cast<double>(known.size());
  }
  ops::check_state_fits(layout.metric, numbers * static_cast<double>(all.size()),
                        "use fewer groups");
  state.replace(*layout.labels, all.rows());
  if (growing.empty()) return;
  const at::Tensor places = arbiter.to(all.places_of(known), state.device());
  for (const Slot slot : growing) {
    const at::Tensor before = state[slot];
    at::DimVector shape(*state.shape_of(slot));
    shape.front() = all.size();
    state.replace(slot, {});
    state.shaped(slot, shape).index_copy_(before.dim() - std::ssize(shape), places, before);
  }
}

void WholeState::adopt_agreed(State& state, const State& other) {
  for (size_t i = 0; i < state.tensors_.size(); ++i) {
    if (state.spec({i}).kind != StateKind::kAgreed) continue;
    if (other.agreed({i}) != State::kNotAgreed) state.agree({i}, other.agreed({i}));
  }
}

void WholeState::merge(State& state, const State& other, const DeviceArbiter& arbiter) {
  check_merges(state, other);
  if (!state.layout_->labels) return merge_aligned(state, other, arbiter);
  transact(state, [&] {
    State aligned = other;
    add_labels(state, labels(other), arbiter);
    add_labels(aligned, labels(state), arbiter);
    merge_aligned(state, aligned, arbiter);
  });
}

void WholeState::merge_aligned(State& state, const State& other, const DeviceArbiter& arbiter) {
  const c10::Device device = state.device();
  std::vector<at::Tensor> values = other.tensors_;
  for (size_t i = 0; i < values.size(); ++i) {
    at::Tensor& value = values[i];
    const StateKind kind = state.spec({i}).kind;
    if (kind == StateKind::kAgreed || kind == StateKind::kLabels) value.reset();
    if (!value.defined()) continue;
    if (kind == StateKind::kSum) value = ops::sum_fit_for(value, device);
    if (value.scalar_type() == at::kDouble) value = value.to(ops::widest_float(device));
  }
  if (other.device() != device) values = arbiter.to(std::move(values), device);

  transact(state, [&] {
    adopt_agreed(state, other);
    ops::SmallEdits edits(device);
    for (size_t i = 0; i < values.size(); ++i) {
      if (!values[i].defined()) continue;
      if (const auto edit = edit_that_merges(state.spec({i}));
          edit && edits.takes(values[i]) && edits.takes(state.shaped({i}, values[i].sizes()))) {
        edits.add(*edit, state[{i}], values[i]);
      } else if (state.spec({i}).kind != StateKind::kSum || !ops::is_compensated(values[i])) {
        state.add({i}, values[i]);
      } else {
        for (const int64_t half : {0, 1}) state.add({i}, values[i][half]);
      }
    }
    edits.run();
  });
}

void WholeState::add_slot(State& state, Slot slot, const State& other, Slot theirs) {
  if (!other[theirs].defined()) return;
  const StateKind kind = state.spec(slot).kind;
  if (kind == StateKind::kAgreed) return state.agree(slot, other.agreed(theirs));
  state.add(slot, kind == StateKind::kSum ? other.sum(theirs) : other[theirs]);
}

void WholeState::age(State& state, const Window& window) {
  for (size_t which = 0; which < window.incoming.size(); ++which) {
    const Slot incoming{window.incoming[which]};
    for (size_t age = 0; age < window.ages; ++age) {
      const size_t index = window.slot(age, which).index;
      std::swap(state.tensors_[incoming.index], state.tensors_[index]);
      std::swap(state.room_[incoming.index], state.room_[index]);
      std::swap(state.set_aside_[incoming.index], state.set_aside_[index]);
    }
    clear_slot(state, incoming);
    // The next batch must have the shape of this one.
    const auto shape = state.shape_of(window.slot(0, which));
    if (shape && !state[incoming].defined()) state.shaped(incoming, *shape);
  }
  state.undo_.clear();
}

void WholeState::clear_slot(State& state, Slot slot) {
  at::Tensor& tensor = state.tensors_[slot.index];
  const StateSpec& spec = state.spec(slot);
  state.set_aside_[slot.index].clear();
  if (!tensor.defined()) return;
  if (spec.kind == StateKind::kList) {
    tensor = spec.shape ? tensor.slice(0, 0, 0).clone() : at::Tensor();
    state.room_[slot.index].reset();
  } else {
    tensor.fill_(blank_value(spec.kind));
  }
}

void WholeState::clear(State& state, bool keeps_agreed) {
  ops::SmallEdits edits(state.device());
  for (size_t i = 0; i < state.tensors_.size(); ++i) {
    const StateSpec& spec = state.spec({i});
    // A warning's flag stays, so that the next update is warm and may be captured in a graph.
    if (!spec.shape && spec.is_optional && !keeps_agreed && spec.kind != StateKind::kWarning)
      state.tensors_[i].reset();
    if (!state[{i}].defined()) state.room_[i].reset();
    if (state[{i}].defined() && edit_that_merges(spec) && edits.takes(state[{i}])) {
      edits.add(ops::SmallEdits::Kind::kZero, state[{i}]);
    } else if (spec.kind != StateKind::kAgreed || !keeps_agreed) {
      clear_slot(state, {i});
    }
  }
  edits.run();
  state.is_blank_ = !keeps_agreed;
}

void WholeState::roll_back(State& state) {
  for (; !state.undo_.empty(); state.undo_.pop_back()) {
    State::Undo& undo = state.undo_.back();
    state.tensors_[undo.index] = std::move(undo.tensor);
    state.room_[undo.index] = std::move(undo.room);
  }
}

}  // namespace devmetrics::detail
