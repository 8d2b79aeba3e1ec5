#include "devmetrics/metrics/order.h"
#include "ops/option_checks.h"
#include "ops/ranking.h"

namespace devmetrics::metrics {

KendallRankCorrelation::KendallRankCorrelation(const Options& options)
    : MetricOf("KendallRankCorrelation", options) {
  explain_nan("y_pred or y is constant, or there is only one sample");
  ops::index_named(name(), "variant", options.variant, std::array{"b", "c"});
}

at::Tensor KendallRankCorrelation::of_all(const at::Tensor& y_pred, const at::Tensor& y) const {
  return y.new_full({}, ops::kendall_tau(y_pred, y, options().variant == "c"));
}

}  // namespace devmetrics::metrics
