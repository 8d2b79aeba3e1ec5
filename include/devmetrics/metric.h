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

/// What some metrics take besides the pair. The others refuse them.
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
  kTexts,     ///< These two are scored on the host, so `update` may wait once.
  kBoxes,
};

using NamedValues = std::map<std::string, double>;

/// One update's inputs. The first dimension counts samples.
struct Batch {
  at::Tensor y_pred;
  at::Tensor y;
  at::Tensor mask{};
  at::Tensor ids{};
  at::Tensor groups{};                ///< Where the caller had it.
  const TypedBatch* typed = nullptr;  ///< In place of the tensors.
  at::Tensor weights{};
  detail::Splitting splitting{};  ///< For the library's own use.
  at::Tensor spacing{};           ///< With a row for each sample.
};

/// The options that every metric has, and that are not settings.
struct Placement {
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};  ///< Unset, the metric has one of its own.
};

/// What every metric shares: placement, state on each device, merging, ranks, saving and deferred
/// errors. A metric declares its state and supplies `check`, `accumulate` and `finish`.
///
/// All calls on one metric may come from several threads. A call that throws changes nothing.
class DEVMETRICS_API Metric {
 public:
  Metric& operator=(const Metric&) = delete;
  virtual ~Metric();

  /// Adds a batch, on the device that the policy picks. Never waits for work queued there.
  Metric& update(const at::Tensor& y_pred, const at::Tensor& y, const UpdateOptions& options = {});
  Metric& update(const TypedBatch& batch);
  Metric& update(const TypedBatch& batch, const UpdateOptions& options);

  /// The value so far, on the host, after one wait for each device used. Throws NotComputableError
  /// without data, and c10::ValueError if a device has seen bad values; on one rank, then on all.
  at::Tensor compute(const Ranks& ranks = {}) const;

  /// This rank's value so far, left on the accelerator last used, with no wait. Bad values give
  /// NaN.
  at::Tensor compute_tensor() const;

  /// Forgets the data. The state is zeroed in place, so a captured CUDA graph stays valid.
  Metric& reset();

  /// Adds the data of a metric of the same kind and settings.
  Metric& merge(const Metric& other);

  /// An independent metric with the same settings and data. It shares the arbiter.
  std::unique_ptr<Metric> clone() const { return copy(); }

  /// A copy of this rank's data; or with `sync`, of all those ranks', which then counts once on
  /// however many ranks it is loaded.
  StateDict state_dict(const std::optional<Ranks>& sync = std::nullopt) const;

  /// Replaces the data, once all of it has been checked.
  Metric& load_state_dict(StateDict dict);

  /// The same by way of a file. A save is atomic, and a load runs no code from the file.
  void save(const std::filesystem::path& path,
            const std::optional<Ranks>& sync = std::nullopt) const;
  Metric& load(const std::filesystem::path& path);

  /// Makes `device` the home, and gathers the state there.
  Metric& to(c10::Device device);

  /// The home: where inputs on the host are scored. Without an index it follows the current device.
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
  void accept_groups();  ///< Then they are required.
  /// For a metric to which a batch is the sum of its samples. A large one on the host then comes
  /// to `accumulate` in pieces, which keeps temporaries small.
  void accept_pieces();
  void take(Inputs inputs);
  void name_values(std::vector<std::string> names);
  void finish_on_host();              ///< Then `compute_tensor` waits.
  void explain_nan(std::string why);  ///< For the one warning that a value of NaN gets.

  /// A merged and settled copy on the host. Waits, throws and warns as `compute` does.
  State checked_state(const Ranks& ranks) const;

  /// Checks shapes and dtypes, before anything moves.
  virtual void check(const Batch& batch) const = 0;

  /// Adds a checked, non-empty batch, which is on the state's device, to State::kSamples and the
  /// declared state. That state is blank but for the shapes and agreed values so far, and is merged
  /// into the metric's own unless this throws. No lock is held, and autograd and autocast are off.
  virtual void accumulate(const Batch& batch, State& state) const = 0;

  /// Changes a merged copy of the state before it is used, with no wait.
  virtual void settle(State& /*state*/) const {}

  /// The value of a state with at least one sample. The state is a copy.
  virtual at::Tensor finish(const State& state) const = 0;

  virtual std::unique_ptr<Metric> copy() const = 0;

 private:
  friend struct detail::Inside;
  template <class, class, class, class>
  friend class MetricOf;

  /// What an option was in a state that was saved before the metric had it.
  virtual Settings default_settings() const { return {}; }

  std::unique_ptr<detail::MetricCore> core_;
};

DEVMETRICS_API std::ostream& operator<<(std::ostream& out, const Metric& metric);

/// Narrows Metric's return types for one metric. Its value is a double, NamedValues, or a tensor on
/// the host.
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
