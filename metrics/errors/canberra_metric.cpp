#include "devmetrics/metrics/errors.h"
#include "kernels/common/pairwise.h"

namespace devmetrics::metrics {

CanberraMetric::CanberraMetric(const Options& options)
    : MetricOf("CanberraMetric", options, kernels::PairFormula::kCanberra) {}

at::Tensor CanberraMetric::finish(const State& state) const { return total(state); }

}  // namespace devmetrics::metrics
