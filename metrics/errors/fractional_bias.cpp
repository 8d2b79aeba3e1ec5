#include "devmetrics/metrics/errors.h"
#include "kernels/common/pairwise.h"

namespace devmetrics::metrics {

FractionalBias::FractionalBias(const Options& options)
    : MetricOf("FractionalBias", options, kernels::PairFormula::kFractionalBias,
               "an unequal pair that sums to 0") {}

at::Tensor FractionalBias::finish(const State& state) const { return mean(state); }

}  // namespace devmetrics::metrics
