#pragma once

#include "devmetrics/metrics/numeric_metric.h"

namespace devmetrics::kernels {
enum class PairFormula : uint8_t;
}

namespace devmetrics::metrics::detail {

/// The base of metrics that follow from one fused pass over the pairs.
class DEVMETRICS_API PairwiseMetric : public NumericMetric {
 protected:
  /// For each output: means, and sums of products of deviations, of the formula's variable a and y.
  struct Moments {
    at::Tensor count, a_mean, aa, ay, yy;
  };

  PairwiseMetric(std::string name, Settings settings, const Placement& placement,
                 kernels::PairFormula formula, const std::string& bad_values = kOverflow);

  /// Then `mean` divides by the first dimension alone. Call it only while constructing.
  void count_whole_samples() { counts_elements_ = false; }

  at::Tensor total(const State& state) const { return state.sum(values_); }
  at::Tensor mean(const State& state) const { return total(state).div(state[State::kSamples]); }
  const at::Tensor& largest(const State& state) const { return state[values_]; }
  Moments moments(const State& state) const;

 private:
  void accumulate(const Batch& batch, State& state) const final;

  kernels::PairFormula formula_;
  Slot values_;
  bool counts_elements_ = true;
};

}  // namespace devmetrics::metrics::detail
