#include "devmetrics/metrics/aggregates.h"

namespace devmetrics::metrics {

GeometricAverage::GeometricAverage(const Options& options)
    : MetricOf("GeometricAverage", options, "a negative value or weight") {}

void GeometricAverage::add(const at::Tensor& values, const at::Tensor& weights,
                           State& state) const {
  state.screen(fault_slot(), values.lt(0));
  state.add(total_, weights.xlogy(values).sum(0));
  state.add(weight_, weights.sum());
}

at::Tensor GeometricAverage::finish(const State& state) const {
  return state.sum(total_).div(state.sum(weight_)).exp();
}

}  // namespace devmetrics::metrics
