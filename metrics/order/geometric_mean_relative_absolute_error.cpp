#include "devmetrics/metrics/order.h"

namespace devmetrics::metrics {

GeometricMeanRelativeAbsoluteError::GeometricMeanRelativeAbsoluteError(const Options& options)
    : MetricOf("GeometricMeanRelativeAbsoluteError", options) {
  explain_nan("one prediction is exact, and another y equals the mean of y");
}

at::Tensor GeometricMeanRelativeAbsoluteError::of_all(const at::Tensor& y_pred,
                                                      const at::Tensor& y) const {
  return relative_errors(y_pred, y, y.sub(y.mean())).log().mean().exp();
}

}  // namespace devmetrics::metrics
