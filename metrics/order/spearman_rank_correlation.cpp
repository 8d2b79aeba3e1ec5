#include "devmetrics/metrics/order.h"
#include "ops/ranking.h"

namespace devmetrics::metrics {

SpearmanRankCorrelation::SpearmanRankCorrelation(const Options& options)
    : MetricOf("SpearmanRankCorrelation", options) {
  explain_nan("y_pred or y is constant, or there is only one sample");
}

at::Tensor SpearmanRankCorrelation::of_all(const at::Tensor& y_pred, const at::Tensor& y) const {
  const auto centred_ranks = [](const at::Tensor& values) {
    return ops::ranks_of(values).sub(static_cast<double>(values.size(0) + 1) / 2);
  };
  const at::Tensor a = centred_ranks(y_pred);
  const at::Tensor b = centred_ranks(y);
  return a.dot(b).div(a.dot(a).mul(b.dot(b)).sqrt());
}

}  // namespace devmetrics::metrics
