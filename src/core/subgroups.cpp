#include "devmetrics/subgroups.h"

#include <ATen/ops/tensor.h>

#include <algorithm>

#include "core/metric_core.h"

namespace devmetrics::detail {
namespace {

Settings with_base(const std::string& metric, Settings settings, const Metric* base) {
  TORCH_CHECK_VALUE(base != nullptr, metric,
                    ": base_metric is missing; pass the metric to compute for each group");
  settings.emplace(settings.begin(), "base_metric", base->name());
  settings.insert(settings.end(), base->settings().begin(), base->settings().end());
  return settings;
}

/// Merges the slots of `from` that start at `first` into those of `into` that start at `to`.
/// Without `writes` it only settles shapes and agreed values, which is the part that can throw.
void merge_slots(State& into, size_t to, const State& from, size_t first,
                 const std::vector<StateSpec>& specs, bool writes) {
  for (size_t i = 0; i < specs.size(); ++i) {
    const Slot source{first + i};
    const Slot target{to + i};
    if (!from[source].defined()) continue;
    if (specs[i].kind == StateKind::kAgreed) {
      if (from.agreed(source) != State::kNotAgreed) into.agree(target, from.agreed(source));
    } else if (writes) {
      into.add(target, specs[i].kind == StateKind::kSum ? from.sum(source) : from[source]);
    } else {
      into.shaped(target, *WholeState::shape_of(from, source));
    }
  }
}

}  // namespace

void check_group_list(const std::string& metric, std::vector<int64_t> groups) {
  std::ranges::sort(groups);
  TORCH_CHECK_VALUE(!groups.empty() && std::ranges::adjacent_find(groups) == groups.end(), metric,
                    ": groups must list each group once, but is ", at::IntArrayRef(groups));
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): by value, as MetricOf hands it to every base
SubgroupsOf::SubgroupsOf(std::string name, Settings settings, const Placement& placement,
                         const std::shared_ptr<const Metric>& base, std::vector<int64_t> groups)
    : Metric(name, with_base(name, std::move(settings), base.get()), placement),
      groups_(std::move(groups)) {
  check_group_list(name, groups_);
  TORCH_CHECK_VALUE(!base->core_->traits.groups && !base->runs_on_host(), name,
                    ": base_metric is a ", base->name(),
                    ", which cannot be split here; keep one of those for each group");
  std::unique_ptr<Metric> blank = base->clone();
  blank->reset();
  base_ = std::move(blank);
  take(base->inputs());
  accept_groups();
  finish_on_host();
  for (const int64_t group : groups_) {
    for (StateSpec spec : base_->core_->layout->specs) {
      spec.name = c10::str(group, ".", spec.name);
      declare(std::move(spec));
    }
  }
}

State SubgroupsOf::blank_part(c10::Device device) const {
  return WholeState::make(base_->core_->layout, device);
}

Slot SubgroupsOf::slot_of(size_t group, size_t index) const {
  return {1 + (group * base_->core_->layout->specs.size()) + index};
}

void SubgroupsOf::check(const Batch& batch) const {
  base_->check(batch);
  TORCH_CHECK_VALUE(
      !batch.y.defined() || (batch.y.dim() > 0 && batch.y.size(0) == batch.groups.size(0)), name(),
      ": y has shape ", batch.y.sizes(), ", but must have a row for each sample");
  TORCH_CHECK_VALUE(batch.groups.is_cpu(), name(), ": groups is on ", batch.groups.device(),
                    ", and splitting by it would wait for that device; leave it on the host");
}

void SubgroupsOf::accumulate(const Batch& batch, State& state) const {
  const at::Tensor labels = batch.groups.to(at::kLong).resolve_neg().contiguous();
  std::vector<std::vector<int64_t>> members(groups_.size());
  for (int64_t sample = 0; sample < labels.size(0); ++sample) {
    const auto found = std::ranges::find(groups_, labels.const_data_ptr<int64_t>()[sample]);
    if (found != groups_.end()) members[found - groups_.begin()].push_back(sample);
  }
  std::vector<at::Tensor> indices;
  indices.reserve(members.size());
  for (const std::vector<int64_t>& each : members) indices.push_back(at::tensor(each, at::kLong));
  indices = arbiter().to(std::move(indices), state.device());

  // Each group fills a state of its own first, so that a fault in one leaves all as they were.
  std::vector<std::pair<size_t, State>> parts;
  for (size_t group = 0; group < groups_.size(); ++group) {
    if (members[group].empty()) continue;
    const auto rows = [&](const at::Tensor& all) {
      return all.defined() ? all.index_select(0, indices[group]) : all;
    };
    const Batch own{rows(batch.y_pred), rows(batch.y)};
    base_->check(own);
    base_->accumulate(own, parts.emplace_back(group, blank_part(state.device())).second);
  }
  for (const bool writes : {false, true}) {
    for (const auto& [group, part] : parts)
      merge_slots(state, slot_of(group, 0).index, part, 0, base_->core_->layout->specs, writes);
  }
  for (const auto& [group, part] : parts) state.add(State::kSamples, part[State::kSamples]);
}

std::vector<at::Tensor> SubgroupsOf::group_values(const State& state) const {
  std::vector<at::Tensor> values(groups_.size());
  at::Tensor known;
  for (size_t group = 0; group < groups_.size(); ++group) {
    if (state[slot_of(group, 0)].item<int64_t>() == 0) continue;
    State part = blank_part(state.device());
    merge_slots(part, 0, state, slot_of(group, 0).index, base_->core_->layout->specs,
                /*writes=*/true);
    base_->settle(part);
    try {
      values[group] = base_->finish(part).to(at::kDouble);
    } catch (const NotComputableError&) {
      continue;
    }
    TORCH_CHECK_VALUE(!known.defined() || known.sizes() == values[group].sizes(), name(),
                      ": the groups' values have the shapes ", known.sizes(), " and ",
                      values[group].sizes(), "; keep a ", base_->name(), " for each group instead");
    known = values[group];
  }
  if (!known.defined())
    throw NotComputableError(name() + ": no group has data that gives " + base_->name() +
                             " a value");
  return values;
}

}  // namespace devmetrics::detail
