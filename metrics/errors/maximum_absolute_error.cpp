#include "devmetrics/metrics/errors.h"
#include "kernels/common/pairwise.h"

namespace devmetrics::metrics {

MaximumAbsoluteError::MaximumAbsoluteError(const Options& options)
    : MetricOf("MaximumAbsoluteError", options, kernels::PairFormula::kLargest) {}

at::Tensor MaximumAbsoluteError::finish(const State& state) const { return largest(state); }

}  // namespace devmetrics::metrics
