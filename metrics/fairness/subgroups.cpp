#include "metrics/fairness/subgroups.h"

#include <ATen/ops/tensor.h>

#include <algorithm>

#include "core/updating.h"

namespace devmetrics::builtin {

using detail::Inside;

std::vector<int64_t> listed_groups(const Statistic& statistic) {
  const auto& groups = statistic.option<std::vector<int64_t>>("groups");
  std::vector<int64_t> sorted = groups;
  std::ranges::sort(sorted);
  TORCH_CHECK_VALUE(!sorted.empty() && std::ranges::adjacent_find(sorted) == sorted.end(),
                    statistic.name(), ": groups must list each group once, but is ",
                    at::IntArrayRef(sorted));
  return groups;
}

Subgroups::Subgroups(Setup& setup) : Wrapper(setup), groups_(listed_groups(*this)) {
  const detail::Traits& base = Inside::core(*base_metric()).traits;
  TORCH_CHECK_VALUE(!base.groups && !base.runs_on_host(), name(), ": base_metric is a ",
                    base_metric()->name(),
                    ", which cannot be split here; keep one of those for each group");
  setup.traits().inputs = base.inputs;
  setup.traits().weights = base.weights;
  setup.traits().masks = base.masks && base.weights;
  setup.traits().groups = true;
  setup.traits().finishes_on_host = true;
  for (const int64_t group : groups_) declare_part(setup, std::to_string(group));
}

void Subgroups::check(const Batch& batch) const {
  Inside::check(*base_metric(), batch);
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
      const bool has_rows = all.defined() && all.dim() > 0 && all.size(0) == labels.size(0);
      return has_rows ? all.index_select(0, indices[group]) : all;
    };
    const Batch own{.y_pred = rows(batch.y_pred),
                    .y = rows(batch.y),
                    .mask = rows(batch.mask),
                    .weights = rows(batch.weights)};
    Inside::check(*base_metric(), own);
    read_part(group, own, delta);
  }
}

std::vector<State> Subgroups::parts(const State& state) const {
  std::vector<State> all;
  all.reserve(groups_.size());
  for (size_t group = 0; group < groups_.size(); ++group) all.push_back(part_of(state, group));
  return all;
}

std::vector<at::Tensor> Subgroups::values(const State& state) const {
  std::vector<at::Tensor> values(groups_.size());
  at::Tensor known;
  for (size_t group = 0; group < groups_.size(); ++group) {
    if (state[first_slot_of(group)].item<int64_t>() == 0) continue;
    try {
      values[group] = base_value(part_of(state, group)).to(at::kDouble);
    } catch (const NotComputableError&) {
      continue;
    }
    TORCH_CHECK_VALUE(!known.defined() || known.sizes() == values[group].sizes(), name(),
                      ": the groups' values have the shapes ", known.sizes(), " and ",
                      values[group].sizes(), "; keep a ", base_metric()->name(),
                      " for each group instead");
    known = values[group];
  }
  if (!known.defined())
    throw NotComputableError(name() + ": no group has data that gives " + base_metric()->name() +
                             " a value");
  return values;
}

}  // namespace devmetrics::builtin
