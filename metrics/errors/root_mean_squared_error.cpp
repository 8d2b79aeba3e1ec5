#include "devmetrics/metrics/errors.h"
#include "kernels/common/pairwise.h"

namespace devmetrics::metrics {

RootMeanSquaredError::RootMeanSquaredError(const Options& options)
    : MetricOf("RootMeanSquaredError", options, kernels::PairFormula::kSquared) {}

at::Tensor RootMeanSquaredError::finish(const State& state) const { return mean(state).sqrt(); }

}  // namespace devmetrics::metrics
