#pragma once

#include "devmetrics/metrics/numeric_metric.h"

namespace devmetrics::metrics::detail {

/// The base of statistics of values, whose first dimension counts samples. In place of `y` they
/// take a weight for each sample, or nothing.
class DEVMETRICS_API AggregateMetric : public NumericMetric {
 protected:
  AggregateMetric(std::string name, Settings settings, const Placement& placement,
                  const std::string& bad_values = "a negative weight");

  /// The weights broadcast to the values.
  virtual void add(const at::Tensor& values, const at::Tensor& weights, State& state) const = 0;

 private:
  void check(const Batch& batch) const final;
  void accumulate(const Batch& batch, State& state) const final;
};

}  // namespace devmetrics::metrics::detail
