#include "devmetrics/metrics/errors.h"
#include "kernels/common/pairwise.h"

namespace devmetrics::metrics {

ManhattanDistance::ManhattanDistance(const Options& options)
    : MetricOf("ManhattanDistance", options, kernels::PairFormula::kAbsolute) {}

at::Tensor ManhattanDistance::finish(const State& state) const { return total(state); }

}  // namespace devmetrics::metrics
