#include "devmetrics/metrics/classes.h"

namespace devmetrics::metrics {

Accuracy::Accuracy(const Options& options)
    : MetricOf("Accuracy", options, detail::Labels::of(options), Table::kCorrect,
               /*scores_rows=*/true) {}

at::Tensor Accuracy::finish(const State& state) const {
  if (labels().is_multilabel) return mean_row_score(state);
  return float_table(state).div(state[State::kSamples]);
}

}  // namespace devmetrics::metrics
