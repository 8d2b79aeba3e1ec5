#include "devmetrics/metrics/classes.h"
#include "ops/sum.h"

namespace devmetrics::metrics {

TopKCategoricalAccuracy::TopKCategoricalAccuracy(const Options& options)
    : MetricOf("TopKCategoricalAccuracy", options, detail::Labels::of(options), Table::kCorrect) {
  TORCH_CHECK_VALUE(options.k > 0, name(), ": k must be positive, but is ", options.k);
}

at::Tensor TopKCategoricalAccuracy::finish(const State& state) const {
  return table(state).to(ops::widest_float(state.device())).div(state[State::kSamples]);
}

}  // namespace devmetrics::metrics
