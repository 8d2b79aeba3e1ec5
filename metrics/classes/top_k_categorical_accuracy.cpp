#include "devmetrics/metrics/classes.h"

namespace devmetrics::metrics {

TopKCategoricalAccuracy::TopKCategoricalAccuracy(const Options& options)
    : MetricOf("TopKCategoricalAccuracy", options, detail::Labels::of(options), Table::kCorrect) {
  TORCH_CHECK_VALUE(options.k > 0, name(), ": k must be positive, but is ", options.k);
}

at::Tensor TopKCategoricalAccuracy::finish(const State& state) const {
  return float_table(state).div(state[State::kSamples]);
}

}  // namespace devmetrics::metrics
