#include "devmetrics/metrics/errors.h"
#include "kernels/common/pairwise.h"

namespace devmetrics::metrics {

WaveHedgesDistance::WaveHedgesDistance(const Options& options)
    : MetricOf("WaveHedgesDistance", options, kernels::PairFormula::kWaveHedges,
               "an unequal pair whose larger value is 0") {}

at::Tensor WaveHedgesDistance::finish(const State& state) const { return total(state); }

}  // namespace devmetrics::metrics
