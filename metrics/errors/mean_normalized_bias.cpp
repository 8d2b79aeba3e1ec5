#include "devmetrics/metrics/errors.h"
#include "kernels/common/pairwise.h"

namespace devmetrics::metrics {

MeanNormalizedBias::MeanNormalizedBias(const Options& options)
    : MetricOf("MeanNormalizedBias", options, kernels::PairFormula::kRelativeSigned,
               "a y of 0, which a relative error divides by") {}

at::Tensor MeanNormalizedBias::finish(const State& state) const { return mean(state); }

}  // namespace devmetrics::metrics
