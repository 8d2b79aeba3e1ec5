#include "devmetrics/metric.h"

#include <ATen/record_function.h>

#include <array>
#include <cmath>
#include <ostream>

#include "core/metric_core.h"
#include "core/pieces.h"
#include "core/reduction.h"
#include "ops/sum.h"
#include "ops/views.h"

namespace devmetrics {
namespace {

using detail::WholeState;

void check_one_for_each(const std::string& metric, const char* name, const at::Tensor& values,
                        const at::Tensor& y_pred, bool takes_bool) {
  ops::check_has_values(metric, name, values);
  TORCH_CHECK_TYPE(at::isIntegralType(values.scalar_type(), takes_bool), metric, ": ", name,
                   " has dtype ", ops::dtype_name(values.scalar_type()),
                   ", but must hold integers");
  TORCH_CHECK_VALUE(y_pred.dim() > 0 && values.sizes() == y_pred.sizes().slice(0, 1), metric, ": ",
                    name, " has shape ", values.sizes(), ", but y_pred has shape ", y_pred.sizes(),
                    "; give one for each sample");
}

c10::Device checked_home(const std::string& metric, c10::Device device) {
  TORCH_CHECK_VALUE(!DeviceArbiter::resolve(device).is_meta(), metric,
                    ": device 'meta' holds no values; name a real device");
  return device;
}

/// Names a call in torch's profiler.
class Profiled {
 public:
  Profiled(const std::string& metric, const char* method) {
    if (auto callbacks = at::getStepCallbacksUnlessEmpty(at::RecordScope::FUNCTION)) {
      record_ = std::make_unique<at::RecordFunction>(std::move(*callbacks));
      record_->before("devmetrics::" + metric + "." + method, c10::ArrayRef<const c10::IValue>());
    }
  }

 private:
  std::unique_ptr<at::RecordFunction> record_;
};

bool is_raised(const at::Tensor& flag_on_host) {
  return *flag_on_host.const_data_ptr<int64_t>() != 0;
}

void require_samples(const std::string& metric, bool has_samples) {
  if (has_samples) return;
  throw NotComputableError(metric + ": there is no data; call update() with at least one sample");
}

void give_warnings(const State& on_host, std::vector<size_t>& unwarned) {
  const detail::Layout& layout = WholeState::layout(on_host);
  std::erase_if(unwarned, [&](size_t index) {
    if (!is_raised(on_host[{index}])) return false;
    TORCH_WARN(layout.metric, ": ", layout.specs[index].message);
    return true;
  });
}

void throw_faults(const State& on_host) {
  const detail::Layout& layout = WholeState::layout(on_host);
  for (size_t i = 0; i < layout.specs.size(); ++i) {
    TORCH_CHECK_VALUE(layout.specs[i].kind != StateKind::kFault || !is_raised(on_host[{i}]),
                      layout.metric, ": ", layout.specs[i].message,
                      ". This was found on a device after update() had returned; mend the data "
                      "and call reset()");
  }
}

}  // namespace

Snapshot Metric::Core::snapshot() {
  const Access access(*this);
  return {layout->metric + "(" + to_string(settings) + ")", partials.gathered(at::kCPU), shared};
}

std::vector<c10::Device> Metric::Core::devices() {
  const Access access(*this);
  std::vector<c10::Device> all = partials.devices();
  all.push_back(home);
  return all;
}

State Metric::Core::reduced(const Ranks& ranks) {
  const Collectives collectives(ranks, arbiter, [&] { return devices(); });
  return reduce_over_ranks(collectives, [&] { return std::vector{snapshot()}; }).front();
}

Metric::Metric(std::string name, Settings settings, const Placement& placement) {
  const c10::Device home = checked_home(name, placement.device);
  auto layout = std::make_shared<detail::Layout>(
      detail::Layout{std::move(name), {StateSpec::count("samples")}});
  core_ = std::make_unique<Core>(std::move(layout), std::move(settings), home,
                                 placement.arbiter.value_or(DeviceArbiter()));
}

Metric::Metric(const Metric& other) {
  Core& theirs = *other.core_;
  const Core::Access access(theirs);
  core_ = std::make_unique<Core>(theirs.layout, theirs.settings, theirs.home, theirs.arbiter);
  for (const State& state : theirs.partials.copies()) core_->partials.merge(state);
  core_->shared = theirs.shared;
  core_->unwarned = theirs.unwarned;
  core_->traits = theirs.traits;
  core_->has_warned_of_nan = theirs.has_warned_of_nan;
}

Metric::~Metric() = default;

Slot Metric::declare(StateSpec spec) {
  TORCH_CHECK(core_->partials.is_unused(), name(), ": state '", spec.name,
              "' is declared after an update");
  std::vector<StateSpec>& specs = core_->layout->specs;
  if (spec.kind == StateKind::kWarning) core_->unwarned.push_back(specs.size());
  specs.push_back(std::move(spec));
  return {specs.size() - 1};
}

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
  if (runs_on_host()) finish_on_host();
}

void Metric::check_update(const Batch& batch) const {
  if (batch.typed != nullptr) {
    TORCH_CHECK_TYPE(runs_on_host(), name(), " takes tensors, not texts or boxes");
    return check(batch);
  }
  const auto& traits = core_->traits;
  ops::check_has_values(name(), "y_pred", batch.y_pred);
  const bool needs_y = traits.inputs != Inputs::kOptionalY && traits.inputs != Inputs::kWeighted;
  if (batch.y.defined() || needs_y) ops::check_has_values(name(), "y", batch.y);
  if (batch.mask.defined()) {
    TORCH_CHECK_TYPE(traits.masks, name(), " takes no mask; select the inputs first");
    ops::check_has_values(name(), "mask", batch.mask);
  }
  if (traits.groups) {
    TORCH_CHECK_TYPE(batch.groups.defined(), name(),
                     ": groups is missing; give each sample's group");
    check_one_for_each(name(), "groups", batch.groups, batch.y_pred, /*takes_bool=*/true);
  }
  check(batch);
  if (!batch.ids.defined()) return;
  TORCH_CHECK_VALUE(traits.ids, name(),
                    ": ids were given, but no sample's score is kept; construct it with "
                    "per_sample=True, if it has that option");
  check_one_for_each(name(), "ids", batch.ids, batch.y_pred, /*takes_bool=*/false);
}

bool Metric::is_empty(const Batch& batch) {
  if (batch.typed != nullptr) return batch.typed->size() == 0;
  return batch.y_pred.dim() > 0 && batch.y_pred.size(0) == 0 &&
         (!batch.y.defined() || batch.y.dim() == 0 || batch.y.size(0) == 0);
}

c10::Device Metric::work_device(const Batch& placed) const {
  return runs_on_host() ? c10::Device(at::kCPU) : placed.y_pred.device();
}

void Metric::place(const DeviceArbiter& arbiter, c10::Device home, Batch& batch) {
  std::array inputs{std::move(batch.y_pred), std::move(batch.y), std::move(batch.mask)};
  const c10::Device device = arbiter.place_inputs(home, inputs);
  batch.y_pred = std::move(inputs[0]);
  batch.y = std::move(inputs[1]);
  batch.mask = std::move(inputs[2]);
  // Ids follow the work: they have no say in where it runs.
  if (batch.ids.defined()) batch.ids = arbiter.to(batch.ids, device);
}

void Metric::add_piece(const Batch& piece, int64_t left) {
  const c10::Device device = work_device(piece);
  const c10::OptionalDeviceGuard current(device.is_cpu() ? std::nullopt : std::optional(device));
  const State& state = core_->partials.update(device, [&](State& into) {
    if (core_->shared) WholeState::adopt_agreed(into, core_->shared->state);
    WholeState::expect_pieces(into, left);
    accumulate(piece, into);
  });
  if (device.is_cpu() && left == 1) give_warnings(state, core_->unwarned);
}

void Metric::add_placed(const Batch& batch) {
  if (!core_->traits.pieces || !batch.y_pred.is_cpu()) return add_piece(batch, 1);
  const Pieces pieces(batch);
  // The backup of the state must not cost more than the pieces save.
  if (pieces.count() == 1 || core_->partials.fixed_bytes(at::kCPU) > pieces.elements())
    return add_piece(batch, 1);
  const std::function<void()> restore = core_->partials.checkpoint(at::kCPU);
  try {
    for (int64_t i = 0; i < pieces.count(); ++i) add_piece(pieces[i], pieces.count() - i);
  } catch (...) {
    restore();
    throw;
  }
}

Metric& Metric::add_batch(Batch batch) {
  const Profiled profiled(name(), "update");
  TORCH_CHECK_TYPE(core_->traits.groups || !batch.groups.defined(), name(),
                   " takes no groups; put it in a SubgroupMetric");
  check_update(batch);
  if (is_empty(batch)) return *this;
  const Core::Access access(*core_);
  if (!runs_on_host()) place(core_->arbiter, core_->home, batch);
  add_placed(batch);
  return *this;
}

Metric& Metric::update(const at::Tensor& y_pred, const at::Tensor& y,
                       const UpdateOptions& options) {
  return add_batch({y_pred, y, options.mask, options.ids, options.groups});
}

Metric& Metric::update(const TypedBatch& batch) {
  return add_batch({.y_pred = {}, .y = {}, .typed = &batch});
}

State Metric::concluded(State state) const {
  throw_faults(state);
  require_samples(name(), *state[State::kSamples].const_data_ptr<int64_t>() > 0);
  settle(state);
  const Core::Access access(*core_);
  give_warnings(state, core_->unwarned);
  return state;
}

State Metric::checked_state(const Ranks& ranks) const {
  const PlainOps plain;
  return concluded(core_->reduced(ranks));
}

at::Tensor Metric::value_of(const State& state) const {
  at::Tensor value = finish(state);
  if (core_->traits.why_nan.empty() || !value.isnan().all().item<bool>()) return value;
  const Core::Access access(*core_);
  if (!std::exchange(core_->has_warned_of_nan, true)) {
    TORCH_WARN(name(), " is undefined, and so NaN: ", core_->traits.why_nan);
  }
  return value;
}

at::Tensor Metric::compute(const Ranks& ranks) const {
  const Profiled profiled(name(), "compute");
  const PlainOps plain;
  return value_of(checked_state(ranks));
}

at::Tensor Metric::compute_tensor() const {
  const Profiled profiled(name(), "compute_tensor");
  const Core::Access access(*core_);
  Partials& partials = core_->partials;
  require_samples(name(), partials.may_have_samples() || core_->shared);
  const c10::Device device = partials.latest_device();
  State state = partials.gathered(core_->traits.finishes_on_host ? at::kCPU : device);
  if (core_->shared) WholeState::merge(state, core_->shared->state, arbiter());
  settle(state);
  at::Tensor spoilt = state[State::kSamples].eq(0);
  for (size_t i = 0; i < core_->layout->specs.size(); ++i) {
    if (core_->layout->specs[i].kind == StateKind::kFault) spoilt.bitwise_or_(state[{i}].ne(0));
  }
  // Work on the host need not be fit for bad values, or for none.
  const bool is_hopeless = core_->traits.finishes_on_host && spoilt.item<bool>();
  at::Tensor value = is_hopeless ? spoilt.to(at::kDouble) : finish(state);
  if (value.is_floating_point()) value = value.masked_fill(spoilt, NAN);
  if (value.device() == device) return value;
  return arbiter().to(value, device, ops::widest_float(device));
}

Metric& Metric::reset() {
  const Core::Access access(*core_);
  core_->partials.reset();
  core_->shared.reset();
  return *this;
}

Metric& Metric::merge(const Metric& other) {
  TORCH_CHECK_TYPE(name() == other.name(), name(), ": cannot merge a ", other.name(),
                   "; other must be a ", name());
  TORCH_CHECK_VALUE(settings() == other.settings(), name(), ": other has the options (",
                    to_string(other.settings()), "), but this one has (", to_string(settings()),
                    "); only metrics with equal options merge");
  // Copies first, so that two locks are never held at once.
  const auto [theirs, their_shared] = [&] {
    const Core::Access access(*other.core_);
    return std::pair(other.core_->partials.copies(), other.core_->shared);
  }();
  const Core::Access access(*core_);
  std::shared_ptr<const SharedState> shared = core_->shared ? core_->shared : their_shared;
  if (their_shared && their_shared->token != shared->token) {
    shared = core_->share(Snapshot{"", their_shared->state, shared}.merged());
  }
  if (shared) core_->partials.check_merges(shared->state);
  for (const State& state : theirs) {
    core_->partials.check_merges(state);
    if (shared) WholeState::check_merges(shared->state, state);
  }
  for (const State& state : theirs) core_->partials.merge(state);
  core_->shared = std::move(shared);
  return *this;
}

Metric& Metric::to(c10::Device device) {
  const Core::Access access(*core_);
  core_->partials.gather(DeviceArbiter::resolve(checked_home(name(), device)));
  core_->home = device;
  return *this;
}

c10::Device Metric::device() const {
  const Core::Access access(*core_);
  return DeviceArbiter::resolve(core_->home);
}

Inputs Metric::inputs() const { return core_->traits.inputs; }
const std::vector<std::string>& Metric::value_names() const { return core_->traits.value_names; }
const std::string& Metric::name() const { return core_->layout->metric; }
const Settings& Metric::settings() const { return core_->settings; }
const DeviceArbiter& Metric::arbiter() const { return core_->arbiter; }

std::ostream& operator<<(std::ostream& out, const Metric& metric) {
  return out << metric.name() << "(" << to_string(metric.settings()) << ")";
}

}  // namespace devmetrics
