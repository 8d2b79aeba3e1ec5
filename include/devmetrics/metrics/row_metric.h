#pragma once

#include "devmetrics/metrics/numeric_metric.h"

namespace devmetrics::metrics::detail {

/// The base of metrics that are the mean of a score for each sample's vector.
class DEVMETRICS_API RowMetric : public NumericMetric {
 protected:
  RowMetric(std::string name, Settings settings, const Placement& placement,
            const std::string& bad_values = kOverflow);

  /// From (B, D) to (B,).
  virtual at::Tensor of_rows(const at::Tensor& y_pred, const at::Tensor& y) const = 0;

 private:
  void accumulate(const Batch& batch, State& state) const final;
  at::Tensor finish(const State& state) const final;

  Slot total_ = declare(StateSpec::sum("total"));
};

}  // namespace devmetrics::metrics::detail
