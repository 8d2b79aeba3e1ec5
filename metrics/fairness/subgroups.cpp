#include "metrics/fairness/subgroups.h"

#include <ATen/ops/_unique.h>
#include <ATen/ops/stack.h>
#include <ATen/ops/tensor.h>

#include <algorithm>

#include "core/part_reader.h"
#include "core/saving.h"
#include "devmetrics/interrupt.h"

namespace devmetrics::builtin {

using detail::LabelTable;
using detail::Partition;
using detail::WholeState;

namespace {

constexpr size_t kLongestLabel = 1000;  // in bytes, since every row of a LabelTable is as long

/// The labels that a batch has, as bytes, and each sample's index into them.
std::pair<std::vector<std::string>, at::Tensor> labels_in(const std::string& metric,
                                                          const at::Tensor& groups,
                                                          std::span<const GroupLabel> names) {
  const auto [distinct, indices] = at::_unique(groups, /*sorted=*/true, /*return_inverse=*/true);
  std::vector<std::string> labels;
  for (const int64_t group : std::span(distinct.const_data_ptr<int64_t>(), distinct.numel())) {
    TORCH_CHECK_VALUE(names.empty() || (group >= 0 && group < std::ssize(names)), metric,
                      ": groups holds ", group, ", which is no index into the ", names.size(),
                      " group_labels");
    labels.push_back(detail::bytes_of(names.empty() ? GroupLabel(group) : names[group]));
    TORCH_CHECK_VALUE(!labels.back().empty() && labels.back().size() <= kLongestLabel, metric,
                      ": a label in groups is empty or takes over ", kLongestLabel,
                      " bytes; use shorter names");
  }
  return {std::move(labels), indices};
}

}  // namespace

Subgroups::Subgroups(Setup& setup) : Split(setup), declared_(setup.parts().groups) {
  TORCH_CHECK_VALUE(
      !base().traits.groups, name(), ": base_metric is a ", base_metric()->name(),
      ", which takes groups itself; use tuples as groups, or keep one of those for each group");
  if (find_option<std::vector<int64_t>>("groups")) {
    const std::vector<int64_t>& groups = integers_.emplace(*this).all();
    declared_.assign(groups.begin(), groups.end());
  } else {
    for (const GroupLabel& label : declared_)
      places_.emplace(detail::bytes_of(label), places_.size());
    TORCH_CHECK_VALUE(places_.size() == declared_.size(), name(),
                      ": groups must list each group once, but is ", option<std::string>("groups"));
  }
  setup.traits().groups = true;
  setup.traits().labels = !integers_;
  const bool finds = declared_.empty();
  declare_parts(setup,
                {"group", finds ? std::nullopt : std::optional(std::ssize(declared_)),
                 finds ? at::kLong : at::kInt},
                {"each"});
  share_with_equal(setup.setting("groups"));
}

Partition Subgroups::partition(const Batch& batch, c10::Device device,
                               std::span<Delta> deltas) const {
  if (!integers_) return partition_by_label(batch, device, deltas);
  return {{integers_->size()}, integers_->places_of(brought("groups", batch.groups, device)), true};
}

Partition Subgroups::partition_by_label(const Batch& batch, c10::Device device,
                                        std::span<Delta> deltas) const {
  TORCH_CHECK_VALUE(
      batch.groups.is_cpu(), name(), ": groups is on ", batch.groups.device(),
      ", and looking up its labels would wait for that device; leave it on the host, or declare "
      "the groups as integers");
  const auto [labels, indices] =
      labels_in(name(), batch.groups.to(at::kLong), batch.splitting.labels);
  const bool finds = declared_.empty();
  const LabelTable found = finds ? LabelTable::of({labels.begin(), labels.end()}) : LabelTable();
  std::vector<int64_t> places;
  for (const std::string& label : labels) {
    const auto declared = places_.find(label);
    places.push_back(declared != places_.end() ? declared->second : found.place_of(label));
  }
  Partition parts{{finds ? found.size() : std::ssize(declared_)},
                  arbiter().to(at::tensor(places, at::kLong).take(indices), device),
                  !finds};
  for (Delta& delta : deltas) {
    delta.set_labels(found);
    if (finds && !parts.keys.defined() && !delta.statistic().layout().tags.empty())
      parts.keys = arbiter().to(found.keys(), device);
  }
  return parts;
}

std::vector<int64_t> Subgroups::shown(const State& state) const {
  const at::Tensor all = Split::counts(state);
  std::vector<int64_t> places;
  for (int64_t place = 0; place < all.size(0); ++place) {
    if (!declared_.empty() || all.const_data_ptr<int64_t>()[place] > 0) places.push_back(place);
  }
  return places;
}

std::vector<GroupLabel> Subgroups::labels(const State& state) const {
  if (!declared_.empty()) return declared_;
  const LabelTable table = WholeState::labels(state);
  std::vector<GroupLabel> found;
  for (const int64_t place : shown(state)) found.push_back(table.label(place));
  return found;
}

at::Tensor Subgroups::counts(const State& state) const {
  return Split::counts(state).take(at::tensor(shown(state), at::kLong));
}

void Subgroups::for_each_part(const State& state, Visit visit) const {
  const detail::PartReader reader(state, base().layout, first_slot_of(0),
                                  Split::counts(state).size(0));
  for (const int64_t group : shown(state)) {
    detail::allow_interrupt();
    visit(reader.of({&group, 1}));
  }
}

at::Tensor Subgroups::values(const State& state) const {
  std::vector<at::Tensor> values;
  at::Tensor known;
  for_each_part(state, [&](State part) {
    at::Tensor& value = values.emplace_back();
    if (detail::samples_in(part).item<int64_t>() == 0) return;
    try {
      value = base_value(std::move(part)).to(at::kDouble);
    } catch (const NotComputableError&) {
      return;
    }
    TORCH_CHECK_VALUE(!known.defined() || known.sizes() == value.sizes(), name(),
                      ": the groups' values have the shapes ", known.sizes(), " and ",
                      value.sizes(), "; keep a ", base_metric()->name(), " for each group instead");
    known = value;
  });
  if (!known.defined())
    throw NotComputableError(name() + ": no group has data that gives " + base_metric()->name() +
                             " a value");
  std::ranges::replace_if(
      values, [](const at::Tensor& value) { return !value.defined(); },
      known.new_full(known.sizes(), NAN));
  return at::stack(values);
}

StateDict::Tensors Subgroups::upgraded(StateDict::Tensors saved) const {
  if (!integers_ || !saved.contains(std::to_string(integers_->all().front()) + ".samples"))
    return saved;
  const Partition parts{{integers_->size()}, {}};
  Delta delta(*this, at::kCPU);
  delta.set_scope({base().statistic.get(), first_slot_of(0).index, &parts});
  std::set<std::string> unfilled;
  for (int64_t place = 0; place < integers_->size(); ++place) {
    const std::string prefix = std::to_string(integers_->all()[place]) + ".";
    StateDict::Tensors own;
    for (auto entry = saved.lower_bound(prefix);
         entry != saved.end() && entry->first.starts_with(prefix); entry = saved.erase(entry))
      own.emplace(entry->first.substr(prefix.size()), entry->second);
    std::optional<State> state =
        detail::state_from(own, base().layout, name() + ": the saved state", unfilled);
    if (!state) continue;
    // A group with no samples may have kept its shapes from before a reset. Its flags still count.
    if ((*state)[State::kSamples].item<int64_t>() == 0) {
      std::erase_if(own, [](const auto& entry) { return entry.second.dim() > 0; });
      state = detail::state_from(own, base().layout, name(), unfilled);
    }
    delta.add_to_part(place, *state);
  }
  State whole = WholeState::make(shared_layout(), at::kCPU);
  delta.prepare(whole);
  delta.write(std::array{&whole});
  WholeState::keep(whole);
  saved.merge(detail::tensors_of(whole));
  return saved;
}

}  // namespace devmetrics::builtin
