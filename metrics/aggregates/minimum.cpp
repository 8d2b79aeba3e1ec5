#include "devmetrics/metrics/aggregates.h"

namespace devmetrics::metrics {

Minimum::Minimum(const Options& options) : MetricOf("Minimum", options) {}

void Minimum::add(const at::Tensor& values, const at::Tensor& weights, State& state) const {
  state.add(least_, values.masked_fill(weights.eq(0), HUGE_VAL).min());
}

at::Tensor Minimum::finish(const State& state) const { return state[least_]; }

}  // namespace devmetrics::metrics
