#include "devmetrics/metrics/aggregates.h"

namespace devmetrics::metrics {

Maximum::Maximum(const Options& options) : MetricOf("Maximum", options) {}

void Maximum::add(const at::Tensor& values, const at::Tensor& weights, State& state) const {
  state.add(greatest_, values.masked_fill(weights.eq(0), -HUGE_VAL).max());
}

at::Tensor Maximum::finish(const State& state) const { return state[greatest_]; }

}  // namespace devmetrics::metrics
