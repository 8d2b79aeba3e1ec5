#include "devmetrics/metrics/errors.h"

namespace devmetrics::metrics {

MeanPairwiseDistance::MeanPairwiseDistance(const Options& options)
    : MetricOf("MeanPairwiseDistance", options) {
  TORCH_CHECK_VALUE(options.p > 0, name(), ": p must be positive, but is ", options.p);
}

at::Tensor MeanPairwiseDistance::of_rows(const at::Tensor& y_pred, const at::Tensor& y) const {
  return y.sub(y_pred).norm(options().p, 1);
}

}  // namespace devmetrics::metrics
