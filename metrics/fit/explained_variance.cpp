#include <ATen/TensorOperators.h>
#include "devmetrics/metrics/fit.h"
#include "devmetrics/metrics/label_metric.h"
#include "kernels/common/pairwise.h"

namespace devmetrics::metrics {

ExplainedVariance::ExplainedVariance(const Options& options)
    : MetricOf("ExplainedVariance", options, kernels::PairFormula::kResidualMoments) {
  explain_nan("y is constant, or there is only one sample");
}

at::Tensor ExplainedVariance::finish(const State& state) const {
  const Moments m = moments(state);
  return detail::mean_of_defined((1 - (m.aa / m.yy)).masked_fill(m.yy.le(0), NAN));
}

}  // namespace devmetrics::metrics
