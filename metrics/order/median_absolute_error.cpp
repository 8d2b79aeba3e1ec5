#include "devmetrics/metrics/order.h"
#include "ops/ranking.h"

namespace devmetrics::metrics {

MedianAbsoluteError::MedianAbsoluteError(const Options& options)
    : MetricOf("MedianAbsoluteError", options) {}

at::Tensor MedianAbsoluteError::of_all(const at::Tensor& y_pred, const at::Tensor& y) const {
  return ops::median_of(y.sub(y_pred).abs());
}

}  // namespace devmetrics::metrics
