#include <ATen/TensorOperators.h>
#include "devmetrics/metrics/fit.h"
#include "devmetrics/metrics/label_metric.h"
#include "kernels/common/pairwise.h"

namespace devmetrics::metrics {

R2Score::R2Score(const Options& options)
    : MetricOf("R2Score", options, kernels::PairFormula::kResidualMoments) {
  explain_nan("y is constant, or there is only one sample");
}

at::Tensor R2Score::finish(const State& state) const {
  const Moments m = moments(state);
  const at::Tensor squared_error = m.aa + (m.count * m.a_mean * m.a_mean);
  return detail::mean_of_defined((1 - (squared_error / m.yy)).masked_fill(m.yy.le(0), NAN));
}

}  // namespace devmetrics::metrics
