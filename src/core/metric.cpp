#include "devmetrics/metric.h"

#include <ATen/record_function.h>
#include <c10/core/impl/LocalDispatchKeySet.h>

#include <array>
#include <cmath>
#include <mutex>
#include <ostream>

#include "core/partials.h"
#include "ops/views.h"

namespace devmetrics {
namespace {

void check_has_values(const std::string& metric, const char* name, const at::Tensor& tensor) {
  ops::check_dense(metric, name, tensor);
  TORCH_CHECK_VALUE(!tensor.is_meta(), metric, ": ", name,
                    " is on the meta device and has no values; pass a real tensor");
}

void check_ids(const std::string& metric, const at::Tensor& ids, int64_t samples) {
  check_has_values(metric, "ids", ids);
  TORCH_CHECK_TYPE(at::isIntegralType(ids.scalar_type(), /*includeBool=*/false), metric,
                   ": ids has dtype ", ops::dtype_name(ids.scalar_type()),
                   ", but must hold integers");
  TORCH_CHECK_VALUE(ids.sizes() == at::IntArrayRef{samples}, metric, ": ids has shape ",
                    ids.sizes(), ", but the batch has ", samples, " samples; give one id for each");
}

c10::Device checked_home(const std::string& metric, c10::Device device) {
  TORCH_CHECK_VALUE(!DeviceArbiter::resolve(device).is_meta(), metric,
                    ": device 'meta' holds no values; name a real device");
  return device;
}

/// State must never join a graph, or be cast down.
struct PlainOps {
  c10::impl::ExcludeDispatchKeyGuard guard{c10::autograd_dispatch_keyset |
                                           c10::autocast_dispatch_keyset};
};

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

}  // namespace

struct Metric::Core {
  Core(std::string metric, Settings options, c10::Device device, DeviceArbiter placer)
      : name(std::move(metric)),
        settings(std::move(options)),
        arbiter(std::move(placer)),
        home(checked_home(name, device)) {}

  /// Held for every use of the state.
  class Access {
   public:
    explicit Access(Core& core) : lock_(core.mutex) {}

   private:
    std::scoped_lock<std::mutex> lock_;
    PlainOps plain_;
  };

  void require_samples(bool has_samples) const {
    if (has_samples) return;
    throw NotComputableError(name + ": there is no data; call update() with at least one sample");
  }

  void give_warnings(const State& on_host) {
    for (size_t i = 0; i < warned.size(); ++i) {
      const StateSpec& spec = partials.specs()[i];
      if (spec.kind != StateKind::kWarning || warned[i] || !is_raised(on_host[{i}])) continue;
      warned[i] = true;
      TORCH_WARN(name, ": ", spec.message);
    }
  }

  void throw_faults(const State& on_host) const {
    for (size_t i = 0; i < partials.specs().size(); ++i) {
      const StateSpec& spec = partials.specs()[i];
      TORCH_CHECK_VALUE(spec.kind != StateKind::kFault || !is_raised(on_host[{i}]), name, ": ",
                        spec.message,
                        ". This was found on a device after update() had returned; mend the data "
                        "and call reset()");
    }
  }

  const std::string name;
  const Settings settings;
  const DeviceArbiter arbiter;

  struct {
    bool masks = false;
    bool ids = false;
  } takes;

  std::mutex mutex;
  c10::Device home;  // as it was named, so that index -1 keeps following the current device
  Partials partials;
  std::vector<bool> warned;  // one for each slot
};

Metric::Metric(std::string name, Settings settings, const Placement& placement)
    : core_(std::make_unique<Core>(std::move(name), std::move(settings), placement.device,
                                   placement.arbiter.value_or(DeviceArbiter()))) {}

Metric::Metric(const Metric& other) {
  Core& theirs = *other.core_;
  const Core::Access access(theirs);
  core_ = std::make_unique<Core>(theirs.name, theirs.settings, theirs.home, theirs.arbiter);
  core_->partials = theirs.partials.clone();
  core_->warned = theirs.warned;
  core_->takes = theirs.takes;
}

Metric::~Metric() = default;

Slot Metric::declare(StateSpec spec) {
  const Slot slot = core_->partials.declare(std::move(spec));
  core_->warned.resize(slot.index + 1);
  return slot;
}

void Metric::accept_masks() { core_->takes.masks = true; }
void Metric::accept_ids() { core_->takes.ids = true; }

Metric& Metric::update(const at::Tensor& y_pred, const at::Tensor& y,
                       const UpdateOptions& options) {
  const Profiled profiled(name(), "update");
  check_has_values(name(), "y_pred", y_pred);
  check_has_values(name(), "y", y);
  if (options.mask.defined()) {
    TORCH_CHECK_TYPE(core_->takes.masks, name(), " takes no mask; crop the inputs instead");
    check_has_values(name(), "mask", options.mask);
  }
  Batch batch{y_pred, y, options.mask};
  check(batch);
  if (options.ids.defined()) {
    TORCH_CHECK_VALUE(
        core_->takes.ids, name(),
        ": ids were given, but no sample's score is kept; construct it with per_sample=True");
    check_ids(name(), options.ids, y.size(0));
  }
  if (y.dim() > 0 && y.size(0) == 0) return *this;

  const Core::Access access(*core_);
  std::array inputs{std::move(batch.y_pred), std::move(batch.y), std::move(batch.mask)};
  const c10::Device device = core_->arbiter.place_inputs(core_->home, inputs);
  batch = {std::move(inputs[0]), std::move(inputs[1]), std::move(inputs[2])};
  // Ids follow the work: they have no say in where it runs.
  if (options.ids.defined()) batch.ids = core_->arbiter.to(options.ids, device);
  c10::OptionalDeviceGuard current;
  if (!device.is_cpu()) current.reset_device(device);
  const State& state =
      core_->partials.update(device, [&](State& into) { accumulate(batch, into); });
  if (device.is_cpu()) core_->give_warnings(state);
  return *this;
}

State Metric::checked_state() const {
  const Core::Access access(*core_);
  State state = core_->partials.gathered(at::kCPU, core_->arbiter);
  core_->throw_faults(state);
  core_->require_samples(*state[State::kSamples].const_data_ptr<int64_t>() > 0);
  settle(state);
  core_->give_warnings(state);
  return state;
}

at::Tensor Metric::compute() const {
  const Profiled profiled(name(), "compute");
  const PlainOps plain;
  return finish(checked_state());
}

at::Tensor Metric::compute_tensor() const {
  const Profiled profiled(name(), "compute_tensor");
  const Core::Access access(*core_);
  Partials& partials = core_->partials;
  core_->require_samples(partials.may_have_samples());
  State state = partials.gathered(partials.busiest_device(), core_->arbiter);
  settle(state);
  at::Tensor value = finish(state);
  if (!value.is_floating_point()) return value;
  at::Tensor spoilt = state[State::kSamples].eq(0);
  for (size_t i = 0; i < partials.specs().size(); ++i) {
    if (partials.specs()[i].kind == StateKind::kFault) spoilt.bitwise_or_(state[{i}].ne(0));
  }
  return value.masked_fill(spoilt, NAN);
}

Metric& Metric::reset() {
  const Core::Access access(*core_);
  core_->partials.reset();
  return *this;
}

Metric& Metric::merge(const Metric& other) {
  TORCH_CHECK_TYPE(name() == other.name(), name(), ": cannot merge a ", other.name(),
                   "; other must be a ", name());
  TORCH_CHECK_VALUE(settings() == other.settings(), name(), ": other has the options (",
                    to_string(other.settings()), "), but this one has (", to_string(settings()),
                    "); only metrics with equal options merge");
  // A copy first, so that two locks are never held at once.
  Partials theirs = [&] {
    const Core::Access access(*other.core_);
    return other.core_->partials.clone();
  }();
  const Core::Access access(*core_);
  core_->partials.merge(theirs);
  return *this;
}

Metric& Metric::to(c10::Device device) {
  const Core::Access access(*core_);
  core_->partials.gather(DeviceArbiter::resolve(checked_home(name(), device)), core_->arbiter);
  core_->home = device;
  return *this;
}

c10::Device Metric::device() const {
  const Core::Access access(*core_);
  return DeviceArbiter::resolve(core_->home);
}

const std::string& Metric::name() const { return core_->name; }
const Settings& Metric::settings() const { return core_->settings; }
const DeviceArbiter& Metric::arbiter() const { return core_->arbiter; }

std::ostream& operator<<(std::ostream& out, const Metric& metric) {
  return out << metric.name() << "(" << to_string(metric.settings()) << ")";
}

}  // namespace devmetrics
