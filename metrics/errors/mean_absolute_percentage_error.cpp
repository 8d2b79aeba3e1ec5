#include "devmetrics/metrics/errors.h"
#include "kernels/common/pairwise.h"

namespace devmetrics::metrics {

MeanAbsolutePercentageError::MeanAbsolutePercentageError(const Options& options)
    : MetricOf("MeanAbsolutePercentageError", options, kernels::PairFormula::kRelativeAbsolute,
               "a y of 0, which a relative error divides by") {}

at::Tensor MeanAbsolutePercentageError::finish(const State& state) const { return mean(state); }

}  // namespace devmetrics::metrics
