#pragma once

#include "devmetrics/metrics/numeric_metric.h"

namespace devmetrics::metrics::detail {

/// The base of metrics that need all the values at once. It keeps them, and finishes on the host.
class DEVMETRICS_API OrderMetric : public NumericMetric {
 protected:
  OrderMetric(std::string name, Settings settings, const Placement& placement);

  /// Of two float64 vectors.
  virtual at::Tensor of_all(const at::Tensor& y_pred, const at::Tensor& y) const = 0;

  /// |y - y_pred| / |scale|, and 0 where the prediction is exact.
  static at::Tensor relative_errors(const at::Tensor& y_pred, const at::Tensor& y,
                                    const at::Tensor& scale);

 private:
  void accumulate(const Batch& batch, State& state) const final;
  at::Tensor finish(const State& state) const final;

  Slot y_pred_ = declare(StateSpec::list("y_pred", at::kDouble));
  Slot y_ = declare(StateSpec::list("y", at::kDouble));
};

}  // namespace devmetrics::metrics::detail
