#include "devmetrics/metrics/aggregates.h"

namespace devmetrics::metrics {

Sum::Sum(const Options& options) : MetricOf("Sum", options) {}

void Sum::add(const at::Tensor& values, const at::Tensor& weights, State& state) const {
  state.add(total_, values.mul(weights).sum(0));
}

at::Tensor Sum::finish(const State& state) const { return state.sum(total_); }

}  // namespace devmetrics::metrics
