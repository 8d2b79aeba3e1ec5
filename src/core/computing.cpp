#include "core/computing.h"

#include <cmath>

#include "core/reduction.h"
#include "core/updating.h"
#include "ops/small_edits.h"
#include "ops/sum.h"

namespace devmetrics::detail {
namespace {

void refuse_within_update(const MetricCore& core) {
  TORCH_CHECK(core.use != Use::kTakesBatch, core.name(),
              ": its update() asked for its value, but in a group or a wrapper a batch counts only "
              "once all of update() is done; compute the value afterwards");
}

void throw_faults(const State& on_host) {
  const Layout& layout = WholeState::layout(on_host);
  for (size_t i = 0; i < layout.specs.size(); ++i) {
    TORCH_CHECK_VALUE(
        layout.specs[i].kind != StateKind::kFault || !on_host[{i}].defined() ||
            on_host[{i}].item<int64_t>() == 0,
        layout.metric, ": ", layout.specs[i].message,
        ". This was found on a device after update() had returned; fix the data and call reset()");
  }
}

/// `value`, or NaN in its shape if `is_spoilt(state)`.
at::Tensor unless_spoilt(const at::Tensor& value, const State& state) {
  using enum ops::SmallEdits::Kind;
  ops::SmallEdits edits(state.device());
  const at::Tensor samples = samples_in(state);
  if (value.scalar_type() != at::kDouble || !edits.takes(value) || !edits.takes(samples))
    return value.masked_fill(is_spoilt(state), NAN);
  at::Tensor result = edits.copy_of(value);
  edits.add(kNanUnless, result, samples);
  const std::vector<StateSpec>& specs = WholeState::layout(state).specs;
  for (size_t i = 0; i < specs.size(); ++i) {
    if (specs[i].kind != StateKind::kFault || !state[{i}].defined()) continue;
    if (state[{i}].scalar_type() != at::kLong || state[{i}].dim() > 0)
      return value.masked_fill(is_spoilt(state), NAN);
    edits.add(kNanIf, result, state[{i}]);
  }
  edits.run();
  return result;
}

}  // namespace

void require_samples(const std::string& metric, bool has_samples) {
  if (has_samples) return;
  throw NotComputableError(metric + ": there is no data; call update() with at least one sample");
}

Collectives Party::collectives(const Ranks& ranks) const {
  return {cores.front()->use == Use::kOwn ? ranks : Ranks(), arbiter, [&] {
            std::vector<c10::Device> devices;
            const Locks locks(cores);
            for (const MetricCore* core : cores) {
              std::ranges::copy(core->partials.devices(), std::back_inserter(devices));
              devices.push_back(core->home);
            }
            devices.push_back(home);
            return devices;
          }};
}

std::vector<State> Party::reduced(const Collectives& ranks, std::vector<Frozen>* taken) const {
  return reduce_over_ranks(ranks, [&] {
    std::vector<Frozen> data = freeze(cores);
    std::vector<Snapshot> snapshots;
    snapshots.reserve(cores.size());
    for (size_t i = 0; i < cores.size(); ++i) {
      snapshots.push_back({labels[i] + c10::str(cores[i]->metric),
                           cores[i]->gathered(data[i], at::kCPU), data[i].shared});
    }
    if (taken != nullptr) *taken = std::move(data);
    return snapshots;
  });
}

State concluded(MetricCore& core, State state) {
  refuse_within_update(core);
  throw_faults(state);
  require_samples(core.name(), samples_in(state).item<int64_t>() > 0);
  Inside::settle(core.metric, state);
  give_warnings(core.own(), state);
  return state;
}

at::Tensor value_of(MetricCore& core, const State& state) {
  at::Tensor value = Inside::finish(core.metric, state);
  const std::string& why = core.traits.why_nan;
  if (!why.empty() && value.isnan().all().item<bool>() && !core.has_warned_of_nan.exchange(true)) {
    TORCH_WARN(core.name(), " is undefined, and so NaN: ", why);
  }
  return value;
}

State state_on_device(const MetricCore& core, Frozen& data) {
  refuse_within_update(core);
  require_samples(core.name(), !data.partials.empty() || data.shared);
  State state = core.gathered(data, core.traits.finishes_on_host ? at::kCPU : data.latest_device);
  if (data.shared) WholeState::merge(state, data.shared->state, core.arbiter);
  Inside::settle(core.metric, state);
  return state;
}

at::Tensor is_spoilt(const State& state) {
  const std::vector<StateSpec>& specs = WholeState::layout(state).specs;
  at::Tensor spoilt = samples_in(state).eq(0);
  for (size_t i = 0; i < specs.size(); ++i) {
    if (specs[i].kind == StateKind::kFault && state[{i}].defined())
      spoilt.bitwise_or_(state[{i}].ne(0));
  }
  return spoilt;
}

at::Tensor value_on_device(const MetricCore& core, Frozen& data) {
  const c10::Device device = data.latest_device;
  const State state = state_on_device(core, data);
  // Work on the host need not be fit for bad values, or for none.
  const bool is_hopeless = core.traits.finishes_on_host && is_spoilt(state).item<bool>();
  at::Tensor value =
      is_hopeless ? samples_in(state).to(at::kDouble) : Inside::finish(core.metric, state);
  if (value.is_floating_point()) value = unless_spoilt(value, state);
  if (value.device() == device) return value;
  return core.arbiter.to(value, device, ops::widest_float(device));
}

}  // namespace devmetrics::detail
