#include "devmetrics/metrics/errors.h"
#include "kernels/common/pairwise.h"

namespace devmetrics::metrics {

MeanError::MeanError(const Options& options)
    : MetricOf("MeanError", options, kernels::PairFormula::kSigned) {}

at::Tensor MeanError::finish(const State& state) const { return mean(state); }

}  // namespace devmetrics::metrics
