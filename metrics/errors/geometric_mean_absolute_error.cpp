#include "devmetrics/metrics/errors.h"
#include "kernels/common/pairwise.h"

namespace devmetrics::metrics {

GeometricMeanAbsoluteError::GeometricMeanAbsoluteError(const Options& options)
    : MetricOf("GeometricMeanAbsoluteError", options, kernels::PairFormula::kLogAbsolute) {}

at::Tensor GeometricMeanAbsoluteError::finish(const State& state) const {
  return mean(state).exp();
}

}  // namespace devmetrics::metrics
