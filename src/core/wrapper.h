#pragma once

#include "core/statistic.h"

namespace devmetrics::detail {

/// A statistic that keeps another metric's state in several parts, such as one for each group.
class Wrapper : public Statistic {
 public:
  explicit Wrapper(Setup& setup);

  const Metric* base_metric() const final { return base_.get(); }

  at::DimVector units(const Batch& batch) const override;

  /// Adds a state of the base metric.
  void add_part(size_t part, const State& state, Delta& delta) const;

  /// The states of the base metric that the value is made from, on the device of `state`.
  virtual std::vector<State> parts(const State& state) const = 0;

 protected:
  /// Declares all the base's slots for the next part. Call it before any other slot is declared.
  void declare_part(Setup& setup, const std::string& label) const;
  const Layout& base_layout() const;
  Slot first_slot_of(size_t part) const { return {1 + (part * base_layout().specs.size())}; }

  /// Reads a checked batch as the base metric does.
  void read_part(size_t part, const Batch& batch, Delta& delta) const;
  State part_of(const State& state, size_t part) const;

  /// The base metric's value of one of `parts`.
  at::Tensor base_value(State part) const;

 private:
  std::unique_ptr<const Metric> base_;  // it holds no data
};

}  // namespace devmetrics::detail
