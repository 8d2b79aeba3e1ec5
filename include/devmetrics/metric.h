#pragma once

#include <ATen/core/Tensor.h>

#include <filesystem>
#include <iosfwd>
#include <map>
#include <memory>
#include <span>
#include <string>

#include "devmetrics/arbiter.h"
#include "devmetrics/errors.h"
#include "devmetrics/export.h"
#include "devmetrics/group_label.h"
#include "devmetrics/options.h"
#include "devmetrics/ranks.h"
#include "devmetrics/state.h"
#include "devmetrics/state_dict.h"

namespace devmetrics {

namespace detail {
struct Inside;
struct MetricCore;
}  // namespace detail

/// A batch that is not a pair of tensors: Texts or Boxes.
struct DEVMETRICS_API TypedBatch {
  virtual ~TypedBatch() = default;
  virtual int64_t size() const = 0;
};

/// Further inputs of `update`. A metric throws if it is given one that it does not take.
struct UpdateOptions {
  at::Tensor mask{};    ///< Bool or integer: where it is 0, the sample or element is left out.
  at::Tensor ids{};     ///< An integer for each sample, on any device.
  at::Tensor groups{};  ///< An integer for each sample. The fairness metrics need it.
  /// For each sample or element. One with a weight of 2 counts as if it had come twice.
  at::Tensor weights{};
  /// For groups that are not integers. `groups` then holds indices into these.
  std::vector<GroupLabel> group_labels{};
  at::Tensor y_pred_b{};                ///< The second model's predictions, for a Difference.
  const TypedBatch* typed_b = nullptr;  ///< The same for a batch of texts or boxes.
  /// For surface distances: a voxel's size along each axis, for the whole batch or for each sample.
  at::Tensor spacing{};
};

namespace detail {

/// What only the metrics that split a batch need of it.
struct Splitting {
  std::span<const GroupLabel> labels{};
  at::Tensor y_pred_b{};
  const TypedBatch* typed_b = nullptr;
  int64_t position = 0;  ///< How many samples came before the batch.
};

}  // namespace detail

/// What a metric's `update` takes.
enum class Inputs : uint8_t {
  kPair,
  kOptionalY,
  kWeighted,  ///< Values, and in place of `y` their weights or nothing.
  kTexts,     ///< Texts and boxes are scored on the host, so `update` may wait once.
  kBoxes,
};

using NamedValues = std::map<std::string, double>;

/// One update's inputs. The first dimension counts samples.
struct Batch {
  at::Tensor y_pred;
  at::Tensor y;
  at::Tensor mask{};
  at::Tensor ids{};
  at::Tensor groups{};                ///< It stays on the caller's device.
  const TypedBatch* typed = nullptr;  ///< In place of the tensors.
  at::Tensor weights{};
  detail::Splitting splitting{};  ///< For the library's own use.
  at::Tensor spacing{};           ///< With a row for each sample.
};

/// Where a metric works. These options do not affect its value, so they are not among its Settings.
struct Placement {
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};  ///< Unset, the metric has one of its own.
};

/// The base class of all metrics. It moves the inputs, keeps a state on each device, merges,
/// reduces over ranks, saves, and reports invalid values that were found on a device. A subclass
/// declares its state and implements `check`, `accumulate` and `finish`. docs/metrics.md defines
/// the terms.
///
/// Several threads may call one metric at once. A call that throws changes nothing.
class DEVMETRICS_API Metric {
 public:
  Metric& operator=(const Metric&) = delete;
  virtual ~Metric();

  /// Adds a batch, on the device that the policy picks. It does not wait for work queued there,
  /// unless it has to download the batch, as the metrics that run on the host do.
  Metric& update(const at::Tensor& y_pred, const at::Tensor& y, const UpdateOptions& options = {});
  Metric& update(const TypedBatch& batch);
  Metric& update(const TypedBatch& batch, const UpdateOptions& options);

  /// The value so far, on the host. It waits once for each accelerator that was used. It throws
  /// NotComputableError if there is no data, and c10::ValueError on every rank if any rank found
  /// invalid values on a device.
  at::Tensor compute(const Ranks& ranks = {}) const;

  /// This rank's value so far, on the accelerator that was used last, or else on the host. It waits
  /// only if the metric finishes on the host. If invalid values were found on a device, a
  /// floating-point value is NaN.
  at::Tensor compute_tensor() const;

  /// Forgets the data. The state is zeroed in place, so a captured CUDA graph stays valid.
  Metric& reset();

  /// Adds the data of a metric of the same kind and settings.
  Metric& merge(const Metric& other);

  /// An independent metric with the same settings and data. It shares the arbiter.
  std::unique_ptr<Metric> clone() const { return copy(); }

  /// A copy of this rank's state, or with `sync` the merged state of those ranks. A merged state
  /// counts once, however many ranks load it.
  StateDict state_dict(const std::optional<Ranks>& sync = std::nullopt) const;

  /// Replaces the data, once all of it has been checked.
  Metric& load_state_dict(StateDict dict);

  /// `state_dict` and `load_state_dict` through a file. A save is atomic, and a load runs no code
  /// from the file.
  void save(const std::filesystem::path& path,
            const std::optional<Ranks>& sync = std::nullopt) const;
  Metric& load(const std::filesystem::path& path);

  /// Makes `device` the home device, and moves the state there.
  Metric& to(c10::Device device);

  /// The home device, on which inputs from the host are scored. If it was given without an index,
  /// it is the calling thread's current device.
  c10::Device device() const;

  Inputs inputs() const;

  /// If its value is a vector of several figures, their names.
  const std::vector<std::string>& value_names() const;

  const std::string& name() const;
  const Settings& settings() const;
  const DeviceArbiter& arbiter() const;

 protected:
  Metric(std::string name, Settings settings, const Placement& placement);
  Metric(const Metric& other);

  /// Call these only while constructing.
  Slot declare(StateSpec spec);
  void accept_masks();
  void accept_ids();
  void accept_groups();  ///< `update` then requires groups.
  /// Declares that splitting a batch does not change the result. A large batch on the host then
  /// reaches `accumulate` in pieces, which keeps temporaries small.
  void accept_pieces();
  void take(Inputs inputs);
  void name_values(std::vector<std::string> names);
  void finish_on_host();  ///< `finish` then always runs on the host, so `compute_tensor` waits.
  void explain_nan(std::string why);  ///< The reason to give in the warning about a NaN value.

  /// A merged copy of the state on the host, after `settle`. It waits, throws and warns as
  /// `compute` does.
  State checked_state(const Ranks& ranks) const;

  /// Checks shapes and dtypes, before anything moves.
  virtual void check(const Batch& batch) const = 0;

  /// Adds a batch to `state`, and its number of samples to State::kSamples. The batch is checked,
  /// not empty, and on the state's device. `state` is empty apart from the shapes and agreed values
  /// of earlier batches, and is merged into the metric's state unless this throws. No lock is held,
  /// and autograd and autocast are off.
  virtual void accumulate(const Batch& batch, State& state) const = 0;

  /// Adjusts a merged copy of the state before `finish` reads it. It must not wait for a device.
  virtual void settle(State& /*state*/) const {}

  /// The value of a state with at least one sample. The state is a copy.
  virtual at::Tensor finish(const State& state) const = 0;

  virtual std::unique_ptr<Metric> copy() const = 0;

 private:
  friend struct detail::Inside;
  template <class, class, class, class>
  friend class MetricOf;

  /// The values to assume for options that an older saved state lacks.
  virtual Settings default_settings() const { return {}; }

  std::unique_ptr<detail::MetricCore> core_;
};

DEVMETRICS_API std::ostream& operator<<(std::ostream& out, const Metric& metric);

/// The base for a concrete metric, whose methods return the derived type. `compute` returns Value,
/// such as a double, NamedValues, or a tensor on the host.
template <class Derived, class OptionsType, class Base = Metric, class Value = double>
class MetricOf : public Base {
 public:
  using Options = OptionsType;

  Derived& update(const at::Tensor& y_pred, const at::Tensor& y = {},
                  const UpdateOptions& options = {}) {
    return narrow(Base::update(y_pred, y, options));
  }
  Derived& update(const TypedBatch& batch, const UpdateOptions& options = {}) {
    return narrow(Base::update(batch, options));
  }
  Value compute(const Ranks& ranks = {}) const {
    if constexpr (std::is_same_v<Value, double>) {
      const at::Tensor value = Base::compute(ranks);
      TORCH_CHECK_TYPE(value.numel() == 1, this->name(), ": its value has shape ", value.sizes(),
                       " and is not one number; call Metric::compute(), which gives a tensor");
      return value.item<double>();
    } else if constexpr (std::is_same_v<Value, NamedValues>) {
      const at::Tensor values = Base::compute(ranks);
      NamedValues named;
      for (const std::string& name : this->value_names())
        named.emplace(name, values[std::ssize(named)].item<double>());
      return named;
    } else {
      return Value(Base::compute(ranks));
    }
  }
  Derived& reset() { return narrow(Base::reset()); }
  Derived& merge(const Metric& other) { return narrow(Base::merge(other)); }
  Derived clone() const { return static_cast<const Derived&>(*this); }
  Derived& load_state_dict(StateDict dict) {
    return narrow(Base::load_state_dict(std::move(dict)));
  }
  Derived& load(const std::filesystem::path& path) { return narrow(Base::load(path)); }
  Derived& to(c10::Device device) { return narrow(Base::to(device)); }

  const Options& options() const { return options_; }

 private:
  friend Derived;

  /// The base gets `more` after its usual arguments.
  // NOLINTNEXTLINE(performance-unnecessary-value-param): some bases take the name by value
  MetricOf(std::string name, Options options, const auto&... more)
      : Base(std::move(name), settings_of(options), {options.device, options.arbiter}, more...),
        options_(std::move(options)) {}

  static Derived& narrow(Metric& self) { return static_cast<Derived&>(self); }
  Settings default_settings() const override {
    Settings defaults = Base::default_settings();
    if constexpr (std::is_default_constructible_v<Options>) {
      for (auto& each : settings_of(Options())) defaults.push_back(std::move(each));
    }
    return defaults;
  }
  std::unique_ptr<Metric> copy() const final {
    return std::make_unique<Derived>(static_cast<const Derived&>(*this));
  }

  Options options_;
};

}  // namespace devmetrics
