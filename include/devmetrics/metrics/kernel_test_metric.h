#pragma once

#include "devmetrics/metrics/numeric_metric.h"

namespace devmetrics::metrics::detail {

/// The base of metrics that are the mean of an estimate from each batch's Gaussian kernels.
class DEVMETRICS_API KernelTestMetric : public NumericMetric {
 protected:
  using NumericMetric::NumericMetric;

  /// From (B, D) and (B, E) floats. Undefined leaves the batch out.
  virtual at::Tensor of_batch(const at::Tensor& y_pred, const at::Tensor& y) const = 0;

  void check_samples(const Batch& batch, int64_t least, const char* advice) const;
  at::Tensor mean(const State& state) const {
    return state.sum(total_).div(state[State::kSamples]);
  }

 private:
  void accumulate(const Batch& batch, State& state) const final;

  Slot total_ = declare(StateSpec::sum("total"));
};

}  // namespace devmetrics::metrics::detail
