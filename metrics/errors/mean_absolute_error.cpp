#include "devmetrics/metrics/errors.h"
#include "kernels/common/pairwise.h"

namespace devmetrics::metrics {

MeanAbsoluteError::MeanAbsoluteError(const Options& options)
    : MetricOf("MeanAbsoluteError", options, kernels::PairFormula::kAbsolute) {
  if (options.sum_outputs) count_whole_samples();
}

at::Tensor MeanAbsoluteError::finish(const State& state) const { return mean(state); }

}  // namespace devmetrics::metrics
