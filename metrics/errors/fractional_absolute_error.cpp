#include "devmetrics/metrics/errors.h"
#include "kernels/common/pairwise.h"

namespace devmetrics::metrics {

FractionalAbsoluteError::FractionalAbsoluteError(const Options& options)
    : MetricOf("FractionalAbsoluteError", options, kernels::PairFormula::kFractionalAbsolute) {}

at::Tensor FractionalAbsoluteError::finish(const State& state) const { return mean(state); }

}  // namespace devmetrics::metrics
