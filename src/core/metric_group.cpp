#include "devmetrics/metric_group.h"

#include <algorithm>

#include "core/encoding.h"
#include "core/files.h"
#include "core/metric_core.h"
#include "core/reduction.h"

namespace devmetrics {
namespace {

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

MetricGroup::MetricGroup(Members members, const Placement& placement)
    : members_(std::move(members)),
      home_(placement.device),
      arbiter_(placement.arbiter.value_or(DeviceArbiter())) {
  DeviceArbiter::resolve(home_);
  TORCH_CHECK_VALUE(!members_.empty(), kName, ": metrics is empty; give it at least one");
  for (const auto& [name, metric] : members_) {
    TORCH_CHECK_VALUE(
        metric != nullptr && std::ranges::count(members_, name, &Members::value_type::first) == 1,
        kName, ": '", name, "' is null, or is the name of two metrics");
    TORCH_CHECK_VALUE((metric->inputs() == Inputs::kWeighted) ==
                          (members_.front().second->inputs() == Inputs::kWeighted),
                      kName,
                      ": an aggregate such as Average would take y for weights; keep aggregates in "
                      "a group of their own");
    distinct_.push_back(metric.get());
  }
  std::ranges::sort(distinct_);
  distinct_.erase(std::ranges::unique(distinct_).begin(), distinct_.end());
}

MetricGroup& MetricGroup::update(const at::Tensor& y_pred, const at::Tensor& y,
                                 const UpdateOptions& options) {
  const auto takes_groups = [](const Metric* metric) { return metric->core_->traits.groups; };
  TORCH_CHECK_TYPE(!options.groups.defined() || std::ranges::any_of(distinct_, takes_groups), kName,
                   ": none of its metrics takes groups");
  return add_batch({y_pred, y, options.mask, options.ids, options.groups});
}

MetricGroup& MetricGroup::update(const TypedBatch& batch) {
  return add_batch({.y_pred = {}, .y = {}, .typed = &batch});
}

MetricGroup& MetricGroup::add_batch(Batch batch) {
  for (const Metric* metric : distinct_) metric->check_update(batch);
  if (Metric::is_empty(batch)) return *this;
  const PlainOps plain;
  std::vector<std::unique_lock<std::mutex>> locks;  // by address, the same order in every group
  locks.reserve(distinct_.size());
  for (const Metric* metric : distinct_) locks.emplace_back(metric->core_->mutex);
  if (!std::ranges::all_of(distinct_, &Metric::runs_on_host)) Metric::place(arbiter_, home_, batch);

  // The largest state goes last, and so needs no backup.
  std::vector<Metric*> order = distinct_;
  std::ranges::sort(order, {}, [&](const Metric* metric) {
    return metric->core_->partials.fixed_bytes(metric->work_device(batch));
  });
  std::vector<std::function<void()>> undo;
  try {
    for (Metric* metric : order) {
      if (metric != order.back())
        undo.push_back(metric->core_->partials.checkpoint(metric->work_device(batch)));
      metric->add_placed(batch);
    }
  } catch (...) {
    for (const auto& restore : undo) restore();
    throw;
  }
  return *this;
}

std::vector<State> MetricGroup::reduced(const Ranks& ranks) const {
  const Collectives collectives(ranks, arbiter_, [&] {
    std::vector<c10::Device> devices;
    for (const auto& [name, metric] : members_)
      std::ranges::copy(metric->core_->devices(), std::back_inserter(devices));
    const Metric::Core::Access access(*distinct_.front()->core_);
    devices.push_back(home_);
    return devices;
  });
  return reduce_over_ranks(collectives, [&] {
    std::vector<Snapshot> snapshots;
    for (const auto& [name, metric] : members_) {
      snapshots.push_back(metric->core_->snapshot());
      snapshots.back().identity.insert(0, name + "=");
    }
    return snapshots;
  });
}

MetricGroup::Values MetricGroup::compute(const Ranks& ranks) const {
  const PlainOps plain;
  std::vector<State> states = reduced(ranks);
  Values values;
  for (size_t i = 0; i < members_.size(); ++i) {
    const auto& [name, metric] = members_[i];
    values[name] = metric->value_of(metric->concluded(std::move(states[i])));
  }
  return values;
}

MetricGroup::Values MetricGroup::compute_tensor() const {
  Values values;
  for (const auto& [name, metric] : members_) values[name] = metric->compute_tensor();
  return values;
}

MetricGroup& MetricGroup::reset() {
  for (Metric* metric : distinct_) metric->reset();
  return *this;
}

MetricGroup& MetricGroup::to(c10::Device device) {
  for (Metric* metric : distinct_) metric->to(device);
  const Metric::Core::Access access(*distinct_.front()->core_);
  home_ = device;
  return *this;
}

c10::Device MetricGroup::device() const {
  const Metric::Core::Access access(*distinct_.front()->core_);
  return DeviceArbiter::resolve(home_);
}

MetricGroup MetricGroup::clone() const {
  std::map<const Metric*, std::shared_ptr<Metric>> clones;
  for (const Metric* metric : distinct_) clones[metric] = metric->clone();
  Members members = members_;
  for (auto& [name, metric] : members) metric = clones[metric.get()];
  return MetricGroup(std::move(members), {device(), arbiter_});
}

template <class Change>
void MetricGroup::change_all_or_none(Change change) {
  for (const auto& [name, metric] : members_) change(name, *metric->clone());
  std::vector<const Metric*> done;
  for (const auto& [name, metric] : members_) {
    if (std::ranges::count(done, metric.get()) == 0) change(name, *metric);
    done.push_back(metric.get());
  }
}

MetricGroup& MetricGroup::merge(const MetricGroup& other) {
  const std::map<std::string, std::shared_ptr<Metric>> theirs(other.members_.begin(),
                                                              other.members_.end());
  TORCH_CHECK_VALUE(
      theirs.size() == members_.size() &&
          std::ranges::all_of(members_,
                              [&](const auto& each) { return theirs.contains(each.first); }),
      kName, ": other has metrics of other names; only groups with the same members merge");
  change_all_or_none(
      [&](const std::string& name, Metric& metric) { metric.merge(*theirs.at(name)); });
  return *this;
}

StateDict MetricGroup::state_dict(const std::optional<Ranks>& sync) const {
  const PlainOps plain;
  const std::vector<State> states = sync ? reduced(*sync) : std::vector<State>();
  StateDict all{.metric = kName, .options = {}, .state = {}, .shared_state = {}};
  for (size_t i = 0; i < members_.size(); ++i) {
    const auto& [name, metric] = members_[i];
    const StateDict own = sync ? metric->core_->whole_job_dict(states[i]) : metric->state_dict();
    all.options.emplace_back(name + "/", own.metric);
    std::ranges::move(with_prefix(name + "/", own.options), std::back_inserter(all.options));
    all.state.merge(with_prefix(name + "/", own.state));
    all.shared_state.merge(with_prefix(name + "/", own.shared_state));
  }
  all.checksum = checksum_of(all);
  return all;
}

MetricGroup& MetricGroup::load_state_dict(StateDict all) {
  const std::string what = std::string(kName) + ": the saved state";
  bring_to_host(all, kName, arbiter_);
  check_checksum(all, what);
  std::map<std::string, StateDict> parts;
  for (const auto& [name, metric] : members_) {
    StateDict& part = parts[name];
    part.options = take_prefixed(name + "/", all.options);
    const auto kind = std::ranges::find(part.options, "", &Settings::value_type::first);
    TORCH_CHECK_VALUE(
        kind != part.options.end() && std::holds_alternative<std::string>(kind->second), what,
        " has no metric named '", name, "'; give the group the saved members");
    part.metric = std::get<std::string>(kind->second);
    part.options.erase(kind);
    part.state = take_prefixed(name + "/", all.state);
    part.shared_state = take_prefixed(name + "/", all.shared_state);
    part.checksum = checksum_of(part);
  }
  TORCH_CHECK_VALUE(all.options.empty(), what,
                    " has more metrics than this group; give the group the saved members");
  change_all_or_none(
      [&](const std::string& name, Metric& metric) { metric.load_state_dict(parts.at(name)); });
  return *this;
}

void MetricGroup::save(const std::filesystem::path& path, const std::optional<Ranks>& sync) const {
  write_atomically(path, encode_file(state_dict(sync)));
}

MetricGroup& MetricGroup::load(const std::filesystem::path& path) {
  return load_state_dict(load_file(path, kName));
}

}  // namespace devmetrics
