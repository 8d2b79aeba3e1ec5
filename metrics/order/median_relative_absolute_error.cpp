#include "devmetrics/metrics/order.h"
#include "ops/ranking.h"

namespace devmetrics::metrics {

MedianRelativeAbsoluteError::MedianRelativeAbsoluteError(const Options& options)
    : MetricOf("MedianRelativeAbsoluteError", options) {}

at::Tensor MedianRelativeAbsoluteError::of_all(const at::Tensor& y_pred,
                                               const at::Tensor& y) const {
  return ops::median_of(relative_errors(y_pred, y, y.sub(y.mean())));
}

}  // namespace devmetrics::metrics
