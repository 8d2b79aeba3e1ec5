#include "devmetrics/scripting.h"

#include <algorithm>

#include "core/computing.h"
#include "core/updating.h"
#include "core/wrapper.h"
#include "ops/sum.h"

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

void add_to_window(Metric& window, const Data& taken) {
  if (!has_data(taken)) return;
  MetricCore* const core = &Inside::current(window);
  const PlainOps plain;
  Delta delta(*core->statistic, taken->latest_device);
  add_incoming(as_one_state(Inside::core(*core->statistic->base_metric()), *taken, delta.device()),
               delta);
  commit({&core, 1}, {&delta, 1});
}

void for_each_part(const Metric& wrapper, const Data& data,
                   const std::function<void(Data)>& visit) {
  const MetricCore& core = Inside::core(wrapper);
  const PlainOps plain;
  dynamic_cast<const Wrapper&>(*core.statistic)
      .for_each_part(whole_of(core, data), [&](State part) { visit(data_with(std::move(part))); });
}

State whole_of(const MetricCore& core, const Data& data) {
  require_samples(core.name(), has_data(data));
  return as_one_state(core, *data,
                      core.layout->counted.index != 0 ? at::kCPU : data->latest_device);
}

Takes takes_of(const Metric& metric) {
  const Traits& traits = Inside::core(metric).traits;
  return {traits.groups, traits.clusters, traits.second_model, traits.extras};
}

void add_scripted(Metric& metric, ScriptedBatch& batch, ScriptedBatch* second,
                  const UpdateOptions& options) {
  MetricCore* const core = &Inside::current(metric);
  const PlainOps plain;
  if (!batch.take) batch.device = core->arbiter.place_inputs(at::kCPU, batch.rows);
  if (second != nullptr && !batch.take) {
    for (at::Tensor& rows : second->rows) rows = core->arbiter.to(rows, batch.device);
  }
  Batch whole = batch_of({}, {}, &batch, options);
  whole.splitting.typed_b = second;
  check_splitting(*core, whole);
  core->statistic->check(whole);
  for (const auto& [argument, given] :
       {std::pair("mask", &whole.mask), {"weights", &whole.weights}}) {
    if (!given->defined()) continue;
    check_weights(core->name(), argument, *given, {batch.samples});
    *given = core->arbiter.to(
        given->is_floating_point() ? given->to(ops::widest_float(batch.device)) : *given,
        batch.device);
  }
  read_and_commit({&core, 1}, whole, batch.device);
}

}  // namespace devmetrics::detail
