#include "devmetrics/metrics/classes.h"
#include "ops/sum.h"

namespace devmetrics::metrics {

Accuracy::Accuracy(const Options& options)
    : MetricOf("Accuracy", options, detail::Labels::of(options), Table::kCorrect,
               /*scores_rows=*/true) {}

at::Tensor Accuracy::finish(const State& state) const {
  if (labels().is_multilabel) return mean_row_score(state);
  return table(state).to(ops::widest_float(state.device())).div(state[State::kSamples]);
}

}  // namespace devmetrics::metrics
