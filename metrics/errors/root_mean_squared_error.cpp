#include "devmetrics/metrics/errors.h"
#include "kernels/common/pairwise.h"

namespace devmetrics::metrics {

RootMeanSquaredError::RootMeanSquaredError(const Options& options)
    : MetricOf("RootMeanSquaredError", options, kernels::PairFormula::kSquared) {
  if (options.sum_outputs) count_whole_samples();
}

at::Tensor RootMeanSquaredError::finish(const State& state) const { return mean(state).sqrt(); }

}  // namespace devmetrics::metrics
