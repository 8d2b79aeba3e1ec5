#include "core/statistic.h"

#include "core/metric_core.h"

namespace devmetrics::detail {

namespace {

const Setting& setting_in(const Settings& settings, std::string_view option) {
  static const Setting unset;
  for (const auto& [name, value] : settings) {
    if (name == option) return value;
  }
  return unset;
}

}  // namespace

const Setting& Setup::setting(std::string_view option) const {
  return setting_in(core_.settings, option);
}

Slot Setup::declare(StateSpec spec) { return core_.declare(std::move(spec)); }

Slot Setup::declare_copy(const std::string& label, StateSpec spec) {
  spec.name = label + "." + spec.name;
  return core_.append(std::move(spec));
}

Traits& Setup::traits() { return core_.traits; }
Layout& Setup::layout() { return *core_.layout; }

std::optional<Slot> Setup::slot_named(std::string_view name) const {
  const std::vector<StateSpec>& specs = core_.layout->specs;
  for (size_t i = 0; i < specs.size(); ++i) {
    if (specs[i].name == name) return Slot{i};
  }
  return std::nullopt;
}

Statistic::Statistic(const Setup& setup)
    : layout_(setup.core_.layout), settings_(setup.core_.settings), arbiter_(setup.core_.arbiter) {}

void Statistic::read_for_all(const Batch& batch, std::span<Delta> deltas) const {
  read(batch, deltas.front());
  for (Delta& other : deltas.subspan(1)) other.copy(deltas.front());
}

void Statistic::fail(Slot slot) const { throw_fault(*layout_, slot); }

at::DimVector Statistic::units(const Batch& batch) const { return {samples_in(batch)}; }

void Statistic::accept_weights(Setup& setup, bool keeps_total) {
  setup.traits().weights = setup.traits().partitions = true;
  weighting_ =
      WeightSlots([&](StateSpec spec) { return setup.declare(std::move(spec)); }, keeps_total);
}

Weights Statistic::weights_of(const Batch& batch, std::span<Delta> deltas) const {
  const Partition* partition = deltas.front().partition();
  const at::Tensor listed = partition != nullptr ? partition->listed() : at::Tensor();
  if (!is_weighted(batch) && !listed.defined()) return {};
  Weights weights(batch, units(batch), listed);
  for (Delta& delta : deltas) {
    if (weights.bad.defined()) delta.screen(delta.statistic().weighting_.bad, weights.bad);
  }
  return weights;
}

void Statistic::warn_once(const std::string& message) const {
  if (has_warned_.exchange(true)) return;
  TORCH_WARN(name(), ": ", message);
}

const Setting& Statistic::setting(std::string_view option) const {
  return setting_in(settings_, option);
}

}  // namespace devmetrics::detail
