#include "devmetrics/metrics/aggregates.h"

namespace devmetrics::metrics {

Average::Average(const Options& options) : MetricOf("Average", options) {}

void Average::add(const at::Tensor& values, const at::Tensor& weights, State& state) const {
  state.add(total_, values.mul(weights).sum(0));
  state.add(weight_, weights.sum());
}

at::Tensor Average::finish(const State& state) const {
  return state.sum(total_).div(state.sum(weight_));
}

}  // namespace devmetrics::metrics
