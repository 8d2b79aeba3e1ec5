#include "core/metric_core.h"

#include <ATen/record_function.h>

#include <algorithm>

#include "core/encoding.h"
#include "ops/views.h"

namespace devmetrics::detail {
namespace {

/// Whether every kind of use would work: merging, saving and ranks.
bool suits(StateKind kind, at::ScalarType dtype) {
  if (kind == StateKind::kList) return can_encode(dtype);
  if (kind == StateKind::kMinimum || kind == StateKind::kMaximum || kind == StateKind::kMoments)
    return at::isFloatingType(dtype) && can_encode(dtype);
  return at::isIntegralType(dtype, /*includeBool=*/false) && can_encode(dtype);
}

bool is_same_class(const Metric& metric, const Metric& other) {
  const MetricCore& ours = Inside::core(metric);
  const MetricCore& theirs = Inside::core(other);
  if (ours.definition != theirs.definition) return false;
  if (ours.definition == nullptr) return typeid(metric) == typeid(other);
  const Metric* base = ours.statistic->base_metric();
  return base == nullptr || is_same_class(*base, *theirs.statistic->base_metric());
}

void check_alike(const MetricCore& core, const MetricCore& other) {
  const std::string& name = core.name();
  TORCH_CHECK_TYPE(name == other.name(), name, ": cannot merge a ", other.name(),
                   "; other must be a ", name);
  TORCH_CHECK_VALUE(core.settings == other.settings, name, ": other has the options (",
                    to_string(other.settings), "), but this one has (", to_string(core.settings),
                    "); only metrics with equal options merge");
  TORCH_CHECK_TYPE(is_same_class(core.metric, other.metric), name,
                   ": other has the same name, but is of another class; only metrics of one class "
                   "merge");
  const auto same_slot = [](const StateSpec& a, const StateSpec& b) {
    return a.name == b.name && a.kind == b.kind && a.dtype == b.dtype && a.shape == b.shape;
  };
  TORCH_CHECK_VALUE(std::ranges::equal(core.layout->specs, other.layout->specs, same_slot), name,
                    ": other has declared a different state; whatever decides the state must be "
                    "one of the metric's options");
}

}  // namespace

c10::Device checked_home(const std::string& metric, c10::Device device) {
  TORCH_CHECK_VALUE(!DeviceArbiter::resolve(device).is_meta(), metric,
                    ": device 'meta' holds no values; name a real device");
  return device;
}

MetricCore::MetricCore(const Metric& owner, std::shared_ptr<Layout> declared, Settings options,
                       const Placement& placement, Use purpose)
    : metric(owner),
      layout(std::move(declared)),
      settings(std::move(options)),
      arbiter(placement.arbiter.value_or(DeviceArbiter())),
      use(purpose),
      partials(layout, arbiter, /*is_scratch=*/use == Use::kTakesBatch),
      home(checked_home(name(), placement.device)) {}

Slot MetricCore::declare(StateSpec spec) {
  const auto require = [&](bool condition, const auto&... words) {
    TORCH_CHECK_VALUE(condition, name(), ": the state '", spec.name, "' ", words...);
  };
  const std::vector<StateSpec>& specs = layout->specs;
  require(partials.is_unused(), "is declared after an update; declare it in the constructor");
  require(std::ranges::count(specs, spec.name, &StateSpec::name) == 0,
          "is declared twice; give it another name. Every metric has 'samples' already");
  require(spec.kind != StateKind::kLabels, "is of a kind that only the library may use");
  require(spec.name.find_first_of("/#") == std::string::npos,
          "has '/' or '#' in its name, which saved states use; give it another name");
  if (spec.kind == StateKind::kSum) spec.dtype = at::kDouble;
  require(spec.kind == StateKind::kSum || suits(spec.kind, spec.dtype), "has dtype ",
          ops::dtype_name(spec.dtype), ", which its kind cannot hold; use StateSpec's functions");
  require(!spec.shape || std::ranges::all_of(*spec.shape, [](int64_t size) { return size > 0; }),
          "has a size that is not positive; use StateSpec::kFromFirstBatch if it is not known");
  return append(std::move(spec));
}

MetricCore& MetricCore::own() const { return Inside::core(metric); }

Slot MetricCore::append(StateSpec spec) {
  std::vector<StateSpec>& specs = layout->specs;
  if (spec.kind == StateKind::kWarning) unwarned.push_back(specs.size());
  specs.push_back(std::move(spec));
  return {specs.size() - 1};
}

State MetricCore::gathered(Frozen& data, c10::Device device) const {
  if (data.partials.size() == 1 && data.partials.front().device() == device) {
    WholeState::thaw(data.partials.front());
    return data.partials.front();
  }
  State merged = WholeState::make(layout, device);
  for (const State& partial : data.partials) WholeState::merge(merged, partial, arbiter);
  return merged;
}

State as_one_state(const MetricCore& core, const Frozen& data, c10::Device device) {
  if (!data.shared && data.partials.size() == 1 && data.partials.front().device() == device)
    return data.partials.front();
  State merged = WholeState::make(core.layout, device);
  for (const State& partial : data.partials) WholeState::merge(merged, partial, core.arbiter);
  if (data.shared) WholeState::merge(merged, data.shared->state, core.arbiter);
  return merged;
}

Locks::Locks(Cores cores) {
  std::vector<MetricCore*> order(cores.begin(), cores.end());
  std::ranges::sort(order);  // the same order in every group
  try {
    for (MetricCore* core : order) {
      if (!held_.empty() && held_.back() == core) continue;
      core->mutex.lock();
      held_.push_back(core);
    }
  } catch (...) {
    release();
    throw;
  }
}

Locks::Locks(MetricCore& core) {
  core.mutex.lock();
  held_.push_back(&core);
}

void Locks::release() {
  for (MetricCore* core : held_) core->mutex.unlock();
}

std::vector<Frozen> freeze(Cores cores) {
  const PlainOps plain;
  std::vector<Frozen> all;
  const Locks locks(cores);
  for (MetricCore* core : cores) {
    Partials& partials = core->partials;
    all.push_back({partials.frozen(), core->shared, partials.latest_device(), partials.version()});
  }
  return all;
}

void reset(Cores cores) {
  const PlainOps plain;
  const Locks locks(cores);
  for (MetricCore* core : cores) {
    core->partials.reset();
    core->shared.reset();
    core->position = 0;
  }
}

void merge(Cores cores, Cores others) {
  for (size_t i = 0; i < cores.size(); ++i) check_alike(*cores[i], *others[i]);
  const PlainOps plain;
  const std::vector<Frozen> theirs = freeze(others);  // so that both sides are never locked at once
  std::vector<std::shared_ptr<const SharedState>> shared;
  const Locks locks(cores);
  for (size_t i = 0; i < cores.size(); ++i) {
    const auto& both = shared.emplace_back(joined(cores[i]->shared, theirs[i].shared));
    if (both) cores[i]->partials.check_merges(both->state);
    for (const State& state : theirs[i].partials) {
      cores[i]->partials.check_merges(state);
      if (both) WholeState::check_merges(both->state, state);
    }
  }
  for (size_t i = 0; i < cores.size(); ++i) {
    for (const State& state : theirs[i].partials) cores[i]->partials.merge(state);
    cores[i]->shared = shared[i];
    cores[i]->position += others[i]->position;
  }
}

void restore(Cores cores, const std::vector<Frozen>& data) {
  const PlainOps plain;
  for (size_t i = 0; i < cores.size(); ++i) {
    cores[i]->partials.reset();
    for (const State& state : data[i].partials) cores[i]->partials.merge(state);
    cores[i]->shared = data[i].shared;
  }
}

Profiled::Profiled(std::string_view metric, const char* method) {
  if (auto callbacks = at::getStepCallbacksUnlessEmpty(at::RecordScope::FUNCTION)) {
    auto record = std::make_shared<at::RecordFunction>(std::move(*callbacks));
    record->before(c10::str("devmetrics::", metric, ".", method),
                   c10::ArrayRef<const c10::IValue>());
    record_ = std::move(record);
  }
}

}  // namespace devmetrics::detail
