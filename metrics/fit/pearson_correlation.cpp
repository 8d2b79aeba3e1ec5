#include <ATen/TensorOperators.h>
#include "devmetrics/metrics/fit.h"
#include "devmetrics/metrics/label_metric.h"
#include "kernels/common/pairwise.h"

namespace devmetrics::metrics {

PearsonCorrelation::PearsonCorrelation(const Options& options)
    : MetricOf("PearsonCorrelation", options, kernels::PairFormula::kMoments) {
  explain_nan("y_pred or y is constant, or there is only one sample");
}

at::Tensor PearsonCorrelation::finish(const State& state) const {
  const Moments m = moments(state);
  const at::Tensor spread = m.aa.sqrt() * m.yy.sqrt();
  return detail::mean_of_defined((m.ay / spread).clamp(-1, 1).masked_fill(spread.eq(0), NAN));
}

}  // namespace devmetrics::metrics
