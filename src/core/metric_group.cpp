#include "devmetrics/metric_group.h"

#include <algorithm>

#include "core/encoding.h"
#include "core/files.h"
#include "core/saving.h"
#include "core/updating.h"

namespace devmetrics {
namespace {

using detail::Inside;
using detail::MetricCore;

constexpr const char* kName = "MetricGroup";

template <class Entries>
Entries with_prefix(const std::string& prefix, const Entries& entries) {
  Entries result;
  for (const auto& [name, value] : entries) result.insert(result.end(), {prefix + name, value});
  return result;
}

/// Moves the entries that start with `prefix` out of `entries`, and strips it.
template <class Entries>
Entries take_prefixed(const std::string& prefix, Entries& entries) {
  Entries result;
  std::erase_if(entries, [&](const auto& entry) {
    if (!entry.first.starts_with(prefix) ||
        entry.first.find('/', prefix.size()) != std::string::npos)
      return false;
    result.insert(result.end(), {entry.first.substr(prefix.size()), entry.second});
    return true;
  });
  return result;
}

}  // namespace

detail::Party Inside::party(const MetricGroup& group) {
  Party party{group.cores_, {}, group.arbiter(), group.home()};
  for (const auto& [name, metric] : group.members()) party.labels.push_back(name + "=");
  return party;
}

MetricGroup::MetricGroup(Members members, const Placement& placement)
    : members_(std::move(members)),
      home_(detail::checked_home(kName, placement.device)),
      arbiter_(placement.arbiter.value_or(DeviceArbiter())) {
  TORCH_CHECK_VALUE(!members_.empty(), kName, ": metrics is empty; give it at least one");
  for (const auto& [name, metric] : members_) {
    TORCH_CHECK_VALUE(
        metric != nullptr && std::ranges::count(members_, name, &Members::value_type::first) == 1,
        kName, ": '", name, "' is null, or is the name of two metrics; give each name one metric");
    TORCH_CHECK_VALUE((metric->inputs() == Inputs::kWeighted) ==
                          (members_.front().second->inputs() == Inputs::kWeighted),
                      kName,
                      ": an aggregate such as Average would take y for weights; keep aggregates in "
                      "a group of their own");
    MetricCore* core = cores_.emplace_back(&Inside::core(*metric));
    if (std::ranges::count(distinct_, core) > 0) continue;
    const auto is_alike = [&](const MetricCore* other) {
      return !core->statistic->key().empty() && other->statistic->key() == core->statistic->key();
    };
    auto place = std::ranges::find_if(distinct_, is_alike);
    while (place != distinct_.end() && is_alike(*place) &&
           (*place)->statistic->turn() <= core->statistic->turn())
      ++place;
    distinct_.insert(place, core);
  }
}

MetricGroup& MetricGroup::update(const at::Tensor& y_pred, const at::Tensor& y,
                                 const UpdateOptions& options) {
  return add_batch(detail::batch_of(y_pred, y, nullptr, options));
}

MetricGroup& MetricGroup::update(const TypedBatch& batch) { return update(batch, {}); }

MetricGroup& MetricGroup::update(const TypedBatch& batch, const UpdateOptions& options) {
  return add_batch(detail::batch_of({}, {}, &batch, options));
}

MetricGroup& MetricGroup::add_batch(Batch batch) {
  const auto takes_groups = [](const MetricCore* core) { return core->traits.groups; };
  TORCH_CHECK_TYPE(!batch.groups.defined() || std::ranges::any_of(distinct_, takes_groups), kName,
                   ": none of its metrics takes groups");
  const detail::Profiled profiled(kName, "update");
  detail::update(distinct_, batch, arbiter_, home());
  return *this;
}

MetricGroup::Values MetricGroup::compute(const Ranks& ranks) const {
  const detail::Profiled profiled(kName, "compute");
  const detail::PlainOps plain;
  const detail::Party party = Inside::party(*this);
  std::vector<State> states = party.reduced(party.collectives(ranks));
  Values values;
  for (size_t i = 0; i < members_.size(); ++i) {
    values[members_[i].first] =
        detail::value_of(*cores_[i], detail::concluded(*cores_[i], std::move(states[i])));
  }
  return values;
}

MetricGroup::Values MetricGroup::compute_tensor() const {
  const detail::PlainOps plain;
  std::vector<detail::Frozen> data = detail::freeze(cores_);
  Values values;
  for (size_t i = 0; i < members_.size(); ++i)
    values[members_[i].first] = detail::value_on_device(*cores_[i], data[i]);
  return values;
}

MetricGroup& MetricGroup::reset() {
  detail::reset(distinct_);
  return *this;
}

MetricGroup& MetricGroup::to(c10::Device device) {
  for (const auto& [name, metric] : members_) metric->to(device);
  const detail::Locks locks(*distinct_.front());
  home_ = device;
  return *this;
}

c10::Device MetricGroup::home() const {
  const detail::Locks locks(*distinct_.front());
  return home_;
}

c10::Device MetricGroup::device() const { return DeviceArbiter::resolve(home()); }

MetricGroup MetricGroup::clone() const {
  std::map<const Metric*, std::shared_ptr<Metric>> clones;
  Members members = members_;
  for (auto& [name, metric] : members) {
    std::shared_ptr<Metric>& clone = clones[metric.get()];
    if (!clone) clone = metric->clone();
    metric = clone;
  }
  MetricGroup copy(std::move(members), {home(), arbiter_});
  // Another thread may have added a batch between two of the clones.
  detail::restore(copy.distinct_, detail::freeze(distinct_));
  return copy;
}

MetricGroup& MetricGroup::merge(const MetricGroup& other) {
  const std::map<std::string, std::shared_ptr<Metric>> theirs(other.members_.begin(),
                                                              other.members_.end());
  TORCH_CHECK_VALUE(
      theirs.size() == members_.size() &&
          std::ranges::all_of(members_,
                              [&](const auto& each) { return theirs.contains(each.first); }),
      kName, ": other has metrics of other names; only groups with the same members merge");
  std::vector<MetricCore*> others;
  others.reserve(distinct_.size());
  for (const MetricCore* core : distinct_) {
    const std::string& name = members_[std::ranges::find(cores_, core) - cores_.begin()].first;
    others.push_back(&Inside::core(*theirs.at(name)));
  }
  detail::merge(distinct_, others);
  return *this;
}

StateDict MetricGroup::state_dict(const std::optional<Ranks>& sync) const {
  const std::vector<StateDict> each = detail::unsealed_dicts(Inside::party(*this), sync);
  StateDict all{.metric = kName, .options = {}, .state = {}, .shared_state = {}};
  for (size_t i = 0; i < members_.size(); ++i) {
    const std::string prefix = members_[i].first + "/";
    all.options.emplace_back(prefix, each[i].metric);
    std::ranges::move(with_prefix(prefix, each[i].options), std::back_inserter(all.options));
    all.state.merge(with_prefix(prefix, each[i].state));
    all.shared_state.merge(with_prefix(prefix, each[i].shared_state));
  }
  seal(all);
  return all;
}

MetricGroup& MetricGroup::load_state_dict(StateDict all) {
  const std::string what = std::string(kName) + ": the saved state";
  detail::bring_to_host(all, kName, arbiter_);
  detail::check_checksum(all, what);
  std::vector<StateDict> parts;
  for (const auto& [name, metric] : members_) {
    StateDict& part = parts.emplace_back();
    part.options = take_prefixed(name + "/", all.options);
    const auto kind = std::ranges::find(part.options, "", &Settings::value_type::first);
    TORCH_CHECK_VALUE(
        kind != part.options.end() && std::holds_alternative<std::string>(kind->second), what,
        " has no metric named '", name, "'; give the group the saved members");
    part.metric = std::get<std::string>(kind->second);
    part.options.erase(kind);
    part.state = take_prefixed(name + "/", all.state);
    part.shared_state = take_prefixed(name + "/", all.shared_state);
  }
  TORCH_CHECK_VALUE(all.options.empty(), what,
                    " has more metrics than this group; give the group the saved members");
  std::vector<detail::Loaded> loaded;
  loaded.reserve(parts.size());
  for (size_t i = 0; i < parts.size(); ++i)
    loaded.push_back(detail::checked(*cores_[i], parts[i], /*has_checksum=*/false));
  detail::replace_data(cores_, loaded);
  return *this;
}

void MetricGroup::save(const std::filesystem::path& path, const std::optional<Ranks>& sync) const {
  write_atomically(path, encode_file(state_dict(sync)));
}

MetricGroup& MetricGroup::load(const std::filesystem::path& path) {
  return load_state_dict(detail::load_file(path, kName));
}

}  // namespace devmetrics
