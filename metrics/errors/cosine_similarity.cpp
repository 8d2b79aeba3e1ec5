#include "devmetrics/metrics/errors.h"

namespace devmetrics::metrics {

CosineSimilarity::CosineSimilarity(const Options& options)
    : MetricOf("CosineSimilarity", options, "a sample of all zeros, which has no direction") {}

at::Tensor CosineSimilarity::of_rows(const at::Tensor& y_pred, const at::Tensor& y) const {
  return y_pred.mul(y).sum(1).div(y_pred.norm(2, 1).mul(y.norm(2, 1)));
}

}  // namespace devmetrics::metrics
