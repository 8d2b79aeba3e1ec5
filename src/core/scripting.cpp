#include "devmetrics/scripting.h"

#include <algorithm>

#include "core/computing.h"
#include "core/updating.h"
#include "core/wrapper.h"

namespace devmetrics::detail {
namespace {

thread_local const StandIn* latest_stand_in = nullptr;

std::unique_ptr<MetricCore> core_for(const Metric& metric, const Placement& placement, Use use) {
  MetricCore& own = Inside::core(metric);
  auto core = std::make_unique<MetricCore>(metric, own.layout, own.settings, placement, use);
  core->traits = own.traits;
  core->definition = own.definition;
  core->statistic = own.statistic;
  return core;
}

Data data_with(State state) {
  const c10::Device device = state.device();
  return std::make_shared<Frozen>(Frozen{{std::move(state)}, nullptr, device, 0});
}

std::vector<Data> data_of_party(const Party& party, const std::optional<Ranks>& ranks) {
  const PlainOps plain;
  std::vector<Data> all;
  if (ranks) {
    for (State& state : party.reduced(party.collectives(*ranks)))
      all.push_back(data_with(std::move(state)));
  } else {
    for (Frozen& each : freeze(party.cores))
      all.push_back(std::make_shared<Frozen>(std::move(each)));
  }
  return all;
}

bool has_data(const Data& data) { return data && (!data->partials.empty() || data->shared); }

/// Only for reading, since it may share its tensors with `data`.
State as_one_state(const MetricCore& core, const Frozen& data, c10::Device device) {
  if (!data.shared && data.partials.size() == 1 && data.partials.front().device() == device)
    return data.partials.front();
  State merged = WholeState::make(core.layout, device);
  for (const State& partial : data.partials) WholeState::merge(merged, partial, core.arbiter);
  if (data.shared) WholeState::merge(merged, data.shared->state, core.arbiter);
  return merged;
}

}  // namespace

StandIn::StandIn(const Metric& metric, const Placement& placement)
    : core_(core_for(metric, placement, Use::kTakesBatch)),
      earlier_(std::exchange(latest_stand_in, this)) {
  ++core_->own().stand_ins;
}

StandIn::StandIn(const Metric& metric, const Data& data)
    : core_(core_for(metric, {metric.device(), metric.arbiter()}, Use::kGivesValue)) {
  restore(std::array{core_.get()}, {*data});
  earlier_ = std::exchange(latest_stand_in, this);
  ++core_->own().stand_ins;
}

StandIn::~StandIn() {
  --core_->own().stand_ins;
  latest_stand_in = earlier_;
}

Data StandIn::data() const { return data_of(core_->metric, std::nullopt); }

MetricCore& StandIn::in_place_of(MetricCore& own) {
  for (const StandIn* each = latest_stand_in; each != nullptr; each = each->earlier_) {
    if (&each->core_->metric == &own.metric) return *each->core_;
  }
  return own;
}

Data data_of(const Metric& metric, const std::optional<Ranks>& ranks) {
  MetricCore* const core = &Inside::current(metric);
  return data_of_party(Party::of(core), ranks).front();
}

std::vector<Data> data_of(const MetricGroup& group, const std::optional<Ranks>& ranks) {
  return data_of_party(Inside::party(group), ranks);
}

c10::Device device_of(const Data& data) { return data->latest_device; }

void add_to_members(MetricGroup& group, Batch batch, std::span<const Data> taken) {
  const Party party = Inside::party(group);
  const PlainOps plain;
  std::vector<MetricCore*> readers;
  Additions additions;
  for (MetricCore* core : Inside::distinct(group)) {
    const Data& data = taken[std::ranges::find(party.cores, core) - party.cores.begin()];
    if (!data) readers.push_back(core);
    if (!has_data(data)) continue;
    additions.cores.push_back(core);
    additions.deltas.emplace_back(*core->statistic, data->latest_device)
        .add_all(as_one_state(*core, *data, data->latest_device));
  }
  readers.empty() ? commit(additions.cores, additions.deltas)
                  : update(readers, batch, party.arbiter, party.home, &additions);
}

void add_to_parts(Metric& wrapper, std::span<const Data> taken) {
  const auto first = std::ranges::find_if(taken, has_data);
  if (first == taken.end()) return;
  MetricCore* const core = &Inside::current(wrapper);
  const auto& statistic = dynamic_cast<const Wrapper&>(*core->statistic);
  const MetricCore& base = Inside::core(*statistic.base_metric());
  const PlainOps plain;
  Delta delta(statistic, (*first)->latest_device);
  for (size_t part = 0; part < taken.size(); ++part) {
    if (has_data(taken[part]))
      statistic.add_part(part, as_one_state(base, *taken[part], delta.device()), delta);
  }
  commit({&core, 1}, {&delta, 1});
}

std::vector<Data> parts_of(const Metric& wrapper, const Data& data) {
  const MetricCore& core = Inside::core(wrapper);
  const PlainOps plain;
  require_samples(core.name(), has_data(data));
  const State whole = as_one_state(core, *data, data->latest_device);
  std::vector<Data> parts;
  for (State& part : dynamic_cast<const Wrapper&>(*core.statistic).parts(whole))
    parts.push_back(data_with(std::move(part)));
  return parts;
}

bool takes_groups(const Metric& metric) { return Inside::core(metric).traits.groups; }

}  // namespace devmetrics::detail
