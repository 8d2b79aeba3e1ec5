#pragma once

#include "core/metric_core.h"

namespace devmetrics::detail {

/// Adds a state of the base metric to a window, as its newest batch.
inline void add_incoming(const State& state, Delta& delta) {
  delta.add_all(state, {1});
  delta.add(State::kSamples, state[State::kSamples]);
}

/// A wrapper's data as one state, where its value is made. Throws if there is none.
State whole_of(const MetricCore& core, const Data& data);

/// A statistic that keeps another metric's state in several parts, such as one for each group.
class Wrapper : public Statistic {
 public:
  using Visit = c10::function_ref<void(State)>;

  explicit Wrapper(Setup& setup);

  const Metric* base_metric() const final { return base_.get(); }

  at::DimVector units(const Batch& batch) const override;

  /// Visits each state of the base metric that the value is made from, on the device of `state`.
  virtual void for_each_part(const State& state, Visit visit) const = 0;

 protected:
  const MetricCore& base() const { return Inside::core(*base_); }
  const Layout& base_layout() const { return *base().layout; }

  /// The wrapper's slots start with one or more copies of the base's.
  Slot first_slot_of(size_t copy) const { return {1 + (copy * base_layout().specs.size())}; }

  /// What a checked batch alone gives the base metric.
  State read_alone(const Batch& batch, c10::Device device) const;

  /// The base metric's value of a state that for_each_part visits.
  at::Tensor base_value(State part) const;

 private:
  std::unique_ptr<const Metric> base_;  // it holds no data
};

}  // namespace devmetrics::detail
