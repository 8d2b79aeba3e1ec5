#include "metrics/fairness/subgroups.h"

#include <ATen/ops/tensor.h>

#include <algorithm>

#include "core/updating.h"

namespace devmetrics::builtin {

using detail::Inside;
using detail::WholeState;

std::vector<int64_t> listed_groups(const Statistic& statistic) {
  const auto& groups = statistic.option<std::vector<int64_t>>("groups");
  std::vector<int64_t> sorted = groups;
  std::ranges::sort(sorted);
  TORCH_CHECK_VALUE(!sorted.empty() && std::ranges::adjacent_find(sorted) == sorted.end(),
                    statistic.name(), ": groups must list each group once, but is ",
                    at::IntArrayRef(sorted));
  return groups;
}

Subgroups::Subgroups(Setup& setup) : Statistic(setup), groups_(listed_groups(*this)) {
  const Metric& given = *setup.parts().base_metric;
  const detail::MetricCore& base = Inside::core(given);
  TORCH_CHECK_VALUE(!base.traits.groups && !base.traits.runs_on_host(), name(),
                    ": base_metric is a ", given.name(),
                    ", which cannot be split here; keep one of those for each group");
  std::unique_ptr<Metric> blank = given.clone();
  blank->reset();
  base_ = std::move(blank);
  setup.traits().inputs = base.traits.inputs;
  setup.traits().groups = true;
  setup.traits().finishes_on_host = true;
  for (const int64_t group : groups_) {
    for (StateSpec spec : base.layout->specs) {
      spec.name = c10::str(group, ".", spec.name);
      setup.declare(std::move(spec));
    }
  }
}

Slot Subgroups::first_slot_of(size_t group) const {
  return {1 + (group * Inside::core(*base_).layout->specs.size())};
}

void Subgroups::check(const Batch& batch) const {
  Inside::check(*base_, batch);
  TORCH_CHECK_VALUE(
      !batch.y.defined() || (batch.y.dim() > 0 && batch.y.size(0) == batch.groups.size(0)), name(),
      ": y has shape ", batch.y.sizes(), ", but must have a row for each sample");
  TORCH_CHECK_VALUE(batch.groups.is_cpu(), name(), ": groups is on ", batch.groups.device(),
                    ", and splitting by it would wait for that device; leave it on the host");
}

void Subgroups::read(const Batch& batch, Delta& delta) const {
  const at::Tensor labels = batch.groups.to(at::kLong).resolve_neg().contiguous();
  std::vector<std::vector<int64_t>> members(groups_.size());
  for (int64_t sample = 0; sample < labels.size(0); ++sample) {
    const auto found = std::ranges::find(groups_, labels.const_data_ptr<int64_t>()[sample]);
    if (found != groups_.end()) members[found - groups_.begin()].push_back(sample);
  }
  std::vector<at::Tensor> indices;
  indices.reserve(members.size());
  for (const std::vector<int64_t>& each : members) indices.push_back(at::tensor(each, at::kLong));
  indices = arbiter().to(std::move(indices), delta.device());

  for (size_t group = 0; group < groups_.size(); ++group) {
    if (members[group].empty()) continue;
    const auto rows = [&](const at::Tensor& all) {
      return all.defined() ? all.index_select(0, indices[group]) : all;
    };
    const Batch own{rows(batch.y_pred), rows(batch.y)};
    State part = WholeState::scratch(Inside::core(*base_).layout, delta.device());
    Inside::check(*base_, own);
    Inside::accumulate(*base_, own, part);
    delta.add_all(part, first_slot_of(group));
    delta.add(State::kSamples, part[State::kSamples]);
  }
}

State Subgroups::part_of(const State& state, size_t group) const {
  const auto& layout = Inside::core(*base_).layout;
  State part = WholeState::make(layout, state.device());
  for (size_t i = 0; i < layout->specs.size(); ++i) {
    const Slot own{first_slot_of(group).index + i};
    if (!state[own].defined()) continue;
    layout->specs[i].kind == StateKind::kAgreed ? part.agree({i}, state.agreed(own))
                                                : part.add({i}, state[own]);
  }
  return part;
}

std::vector<at::Tensor> Subgroups::values(const State& state) const {
  std::vector<at::Tensor> values(groups_.size());
  at::Tensor known;
  for (size_t group = 0; group < groups_.size(); ++group) {
    if (state[first_slot_of(group)].item<int64_t>() == 0) continue;
    State part = part_of(state, group);
    Inside::settle(*base_, part);
    try {
      values[group] = Inside::finish(*base_, part).to(at::kDouble);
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

}  // namespace devmetrics::builtin
