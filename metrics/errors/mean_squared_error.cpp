#include "devmetrics/metrics/errors.h"
#include "kernels/common/pairwise.h"

namespace devmetrics::metrics {

MeanSquaredError::MeanSquaredError(const Options& options)
    : MetricOf("MeanSquaredError", options, kernels::PairFormula::kSquared) {
  if (options.sum_outputs) count_whole_samples();
}

at::Tensor MeanSquaredError::finish(const State& state) const { return mean(state); }

}  // namespace devmetrics::metrics
