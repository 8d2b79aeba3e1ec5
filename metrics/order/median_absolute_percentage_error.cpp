#include "devmetrics/metrics/order.h"
#include "ops/ranking.h"

namespace devmetrics::metrics {

MedianAbsolutePercentageError::MedianAbsolutePercentageError(const Options& options)
    : MetricOf("MedianAbsolutePercentageError", options) {}

at::Tensor MedianAbsolutePercentageError::of_all(const at::Tensor& y_pred,
                                                 const at::Tensor& y) const {
  return ops::median_of(relative_errors(y_pred, y, y)).mul(100);
}

}  // namespace devmetrics::metrics
