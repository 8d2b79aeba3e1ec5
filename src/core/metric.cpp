#include "devmetrics/metric.h"

#include <ostream>

#include "core/computing.h"
#include "core/encoding.h"
#include "core/files.h"
#include "core/saving.h"
#include "core/updating.h"

namespace devmetrics {
namespace {

using detail::Inside;
using detail::MetricCore;

void update_one(MetricCore* core, Batch batch) {
  const detail::Profiled profiled(core->name(), "update");
  TORCH_CHECK_TYPE(core->traits.groups || !batch.groups.defined(), core->name(),
                   " takes no groups; put it in a SubgroupMetric");
  detail::update({&core, 1}, batch, core->arbiter, core->home);
}

}  // namespace

Metric::Metric(std::string name, Settings settings, const Placement& placement)
    : core_(std::make_unique<MetricCore>(*this,
                                         std::make_shared<detail::Layout>(detail::Layout{
                                             std::move(name), {StateSpec::count("samples")}}),
                                         std::move(settings), placement)) {
  core_->statistic = detail::statistic_of_methods(*core_);
}

Metric::Metric(const Metric& other) {
  MetricCore& theirs = *other.core_;
  core_ = std::make_unique<MetricCore>(*this, theirs.layout, theirs.settings,
                                       Placement{theirs.home, theirs.arbiter});
  core_->traits = theirs.traits;
  core_->definition = theirs.definition;
  core_->statistic = detail::statistic_for_clone(*core_, theirs);
  core_->position = theirs.position.load();
  core_->has_warned_of_nan = theirs.has_warned_of_nan.load();
  detail::restore(std::array{core_.get()}, detail::freeze(std::array{&Inside::current(other)}));
  const detail::Locks locks(theirs);
  core_->unwarned = theirs.unwarned;
}

Metric::~Metric() = default;

Slot Metric::declare(StateSpec spec) { return core_->declare(std::move(spec)); }
void Metric::accept_masks() { core_->traits.masks = true; }
void Metric::accept_ids() { core_->traits.ids = true; }
void Metric::accept_groups() { core_->traits.groups = true; }
void Metric::accept_pieces() { core_->traits.pieces = true; }
void Metric::name_values(std::vector<std::string> names) {
  core_->traits.value_names = std::move(names);
}
void Metric::finish_on_host() { core_->traits.finishes_on_host = true; }
void Metric::explain_nan(std::string why) { core_->traits.why_nan = std::move(why); }

void Metric::take(Inputs inputs) {
  core_->traits.inputs = inputs;
  if (core_->traits.runs_on_host()) finish_on_host();
}

Metric& Metric::update(const at::Tensor& y_pred, const at::Tensor& y,
                       const UpdateOptions& options) {
  update_one(&Inside::current(*this), detail::batch_of(y_pred, y, nullptr, options));
  return *this;
}

Metric& Metric::update(const TypedBatch& batch) { return update(batch, {}); }

Metric& Metric::update(const TypedBatch& batch, const UpdateOptions& options) {
  update_one(&Inside::current(*this), detail::batch_of({}, {}, &batch, options));
  return *this;
}

State Metric::checked_state(const Ranks& ranks) const {
  const detail::PlainOps plain;
  MetricCore* const core = &Inside::current(*this);
  const auto alone = detail::Party::of(core);
  return detail::concluded(*core, alone.reduced(alone.collectives(ranks)).front());
}

at::Tensor Metric::compute(const Ranks& ranks) const {
  const detail::Profiled profiled(name(), "compute");
  const detail::PlainOps plain;
  return detail::value_of(*core_, checked_state(ranks));
}

at::Tensor Metric::compute_tensor() const {
  const detail::Profiled profiled(name(), "compute_tensor");
  const detail::PlainOps plain;
  MetricCore& core = Inside::current(*this);
  return detail::value_on_device(core, detail::freeze(std::array{&core}).front());
}

Metric& Metric::reset() {
  MetricCore* const current = &Inside::current(*this);
  detail::reset(std::array{current});
  if (current != core_.get()) detail::reset(std::array{core_.get()});
  return *this;
}

Metric& Metric::merge(const Metric& other) {
  detail::merge(std::array{&Inside::current(*this)}, std::array{&Inside::current(other)});
  return *this;
}

StateDict Metric::state_dict(const std::optional<Ranks>& sync) const {
  MetricCore* const core = &Inside::current(*this);
  StateDict dict = std::move(detail::unsealed_dicts(detail::Party::of(core), sync).front());
  seal(dict);
  return dict;
}

Metric& Metric::load_state_dict(StateDict dict) {
  detail::bring_to_host(dict, name(), arbiter());
  const detail::Loaded loaded = detail::checked(*core_, dict, /*has_checksum=*/true);
  detail::replace_data(std::array{core_.get()}, {&loaded, 1});
  return *this;
}

void Metric::save(const std::filesystem::path& path, const std::optional<Ranks>& sync) const {
  write_atomically(path, encode_file(state_dict(sync)));
}

Metric& Metric::load(const std::filesystem::path& path) {
  return load_state_dict(detail::load_file(path, name()));
}

Metric& Metric::to(c10::Device device) {
  const c10::Device resolved = DeviceArbiter::resolve(detail::checked_home(name(), device));
  const detail::PlainOps plain;
  const detail::Locks locks(*core_);
  core_->partials.gather(resolved);
  core_->home = device;
  return *this;
}

c10::Device Metric::device() const { return DeviceArbiter::resolve(Inside::current(*this).home); }
Inputs Metric::inputs() const { return core_->traits.inputs; }
const std::vector<std::string>& Metric::value_names() const { return core_->traits.value_names; }
const std::string& Metric::name() const { return core_->name(); }
const Settings& Metric::settings() const { return core_->settings; }
const DeviceArbiter& Metric::arbiter() const { return core_->arbiter; }

std::ostream& operator<<(std::ostream& out, const Metric& metric) {
  return out << metric.name() << "(" << to_string(metric.settings()) << ")";
}

}  // namespace devmetrics
