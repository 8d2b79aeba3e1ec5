#include "devmetrics/metrics/errors.h"
#include "kernels/common/pairwise.h"

namespace devmetrics::metrics {

MeanAbsoluteRelativeError::MeanAbsoluteRelativeError(const Options& options)
    : MetricOf("MeanAbsoluteRelativeError", options, kernels::PairFormula::kRelativeAbsolute,
               "a y of 0, which a relative error divides by") {}

at::Tensor MeanAbsoluteRelativeError::finish(const State& state) const { return mean(state); }

}  // namespace devmetrics::metrics
