#pragma once

#include <atomic>
#include <span>

#include "core/delta.h"
#include "core/weights.h"
#include "core/whole_state.h"
#include "devmetrics/definition.h"
#include "devmetrics/scripting.h"

namespace devmetrics::detail {

/// What the core needs to know of a metric's inputs and value.
struct Traits {
  bool masks = false;    ///< In a shape of the metric's own, as for the pixels of an image.
  bool weights = false;  ///< And masks, both for the units that its statistic names.
  bool ids = false;
  bool groups = false;  ///< Then they are required.
  /// Whether a batch is the sum of its samples. A large one on the host is then read in pieces.
  bool pieces = false;
  bool weighs_in_pieces = false;  ///< The same, only for a batch with weights or a mask.
  bool partitions = false;        ///< Whether its statistic can write to a delta with a partition.
  bool splits_on_host = false;    ///< Whether it wraps one that cannot.
  bool labels = false;            ///< Whether its groups may be other than integers.
  bool clusters = false;          ///< Whether it needs each sample's id, or else its position.
  Extras extras;
  bool second_model = false;
  bool reads_on_host = false;  ///< Then its statistic downloads what it needs of a batch.
  Sampling sampling;
  Inputs inputs = Inputs::kPair;
  bool finishes_on_host = false;
  std::vector<std::string> value_names;
  std::string why_nan;
  std::optional<Window> window;

  bool takes_typed() const { return inputs == Inputs::kTexts || inputs == Inputs::kBoxes; }
  bool runs_on_host() const { return reads_on_host || takes_typed(); }
};

/// A metric under construction, as its statistic sees it.
class Setup {
 public:
  Setup(MetricCore& core, Parts parts) : core_(core), parts_(std::move(parts)) {}

  Slot declare(StateSpec spec);
  /// Of another metric's slot, as "label.name". The caller keeps the names apart.
  Slot declare_copy(const std::string& label, StateSpec spec);
  /// A slot that the metric's base class has declared, if it has.
  std::optional<Slot> slot_named(std::string_view name) const;
  Traits& traits();
  Layout& layout();
  const Setting& setting(std::string_view option) const;
  const Parts& parts() const { return parts_; }

 private:
  friend class Statistic;

  MetricCore& core_;
  Parts parts_;
};

/// Checks a batch and reads it into a delta. It writes no state and holds no lock, and clones share
/// it. Its other methods give readouts what they need of a state.
class Statistic {
 public:
  explicit Statistic(const Setup& setup);
  Statistic(const Statistic&) = delete;
  Statistic& operator=(const Statistic&) = delete;
  virtual ~Statistic() = default;

  /// Checks shapes and dtypes, before anything moves.
  virtual void check(const Batch& batch) const = 0;

  /// Reads a checked, non-empty batch on the delta's device, and counts it in State::kSamples.
  /// Autograd and autocast are off. Throws on bad values that it finds on the host.
  virtual void read(const Batch& batch, Delta& delta) const = 0;

  /// One read for several metrics with this key, of which this is the first. By default they all
  /// get the same delta, so they must have the same slots.
  virtual void read_for_all(const Batch& batch, std::span<Delta> deltas) const;

  /// Tried before `read_for_all`, on a whole batch that has no parts, by a statistic whose fused
  /// kernel serves only the usual cases. False, having read nothing, leaves the batch to
  /// `read_for_all`, which then also names any bad value on the host.
  virtual bool read_whole(const Batch& /*batch*/, std::span<Delta> /*deltas*/) const {
    return false;
  }

  /// The shape of what weights and masks are for in a checked batch. By default that is samples.
  virtual at::DimVector units(const Batch& batch) const;

  at::Tensor total_weight(const State& state) const { return weighting_.total(state); }

  /// The metric that it wraps, if it does.
  virtual const Metric* base_metric() const { return nullptr; }

  /// The entries of a saved state, as this release lays them out.
  virtual StateDict::Tensors upgraded(StateDict::Tensors saved) const { return saved; }

  /// Metrics with equal keys share a read. An empty one is shared with none.
  const std::string& key() const { return key_; }

  /// Among metrics with equal keys, a group puts those with a lower turn first.
  virtual int64_t turn() const { return 0; }

  const std::string& name() const { return layout_->metric; }
  const Layout& layout() const { return *layout_; }
  const std::shared_ptr<const Layout>& shared_layout() const { return layout_; }
  const Settings& settings() const { return settings_; }
  const DeviceArbiter& arbiter() const { return arbiter_; }

  /// Nothing if the option is unset, or if the metric does not have it.
  template <class T>
  std::optional<T> find_option(std::string_view option) const {
    const T* value = std::get_if<T>(&setting(option));
    return value != nullptr ? std::optional(*value) : std::nullopt;
  }
  template <class T>
  const T& option(std::string_view option) const {
    return std::get<T>(setting(option));
  }
  bool is_on(std::string_view option) const { return find_option<bool>(option).value_or(false); }

  /// Throws a kFault's message, for a value found on the host.
  [[noreturn]] void fail(Slot slot) const;

  /// A statistic has room for one such warning. Unlike a kWarning, it is not part of the state.
  void warn_once(const std::string& message) const;
  bool has_warned() const { return has_warned_; }

 protected:
  /// It must then accept a partition too. Without `keeps_total`, it adds up the weights itself.
  void accept_weights(Setup& setup, bool keeps_total = true);

  /// The batch's weights and mask, which also leave out any sample that is in no part. Bad weights
  /// throw, or raise the flag of each delta.
  Weights weights_of(const Batch& batch, std::span<Delta> deltas) const;

  /// See WeightSlots, as for `total_weight`.
  void count(const at::Tensor& kept, const at::Tensor& weights, Delta& delta) const {
    weighting_.count(kept, weights, delta);
  }

  const WeightSlots& weighting() const { return weighting_; }

  /// Sets the key, from the kind of read and the values that change it.
  template <class... Values>
  void share_as(std::string_view kind, const Values&... values) {
    key_ = std::string(kind) + to_string(Settings{{"", to_setting(values)}...});
  }

 private:
  const Setting& setting(std::string_view option) const;

  std::shared_ptr<const Layout> layout_;
  Settings settings_;
  DeviceArbiter arbiter_;
  std::string key_;
  WeightSlots weighting_;
  mutable std::atomic<bool> has_warned_ = false;
};

/// A statistic that fills each metric's delta in its own way, with a lone metric as one case.
template <class Base = Statistic>
class Fanned : public Base {
 public:
  using Base::Base;

  void read(const Batch& batch, Delta& delta) const final { read_for_all(batch, {&delta, 1}); }
  void read_for_all(const Batch& batch, std::span<Delta> deltas) const override = 0;
};

}  // namespace devmetrics::detail
