#include "devmetrics/metrics/errors.h"

#include "bind_metric.h"
#include "families.h"

namespace devmetrics::python {

void bind_errors(py::module_& module) {
  const Binder bind{module, "torch.rand(16, 3), torch.rand(16, 3)"};
  bind.metric<metrics::MeanSquaredError>("MeanSquaredError",
                                         "The mean of (y - y_pred)² over all elements.");
  bind.metric<metrics::RootMeanSquaredError>("RootMeanSquaredError",
                                             "The square root of MeanSquaredError.");
  bind.metric<metrics::MeanAbsoluteError>("MeanAbsoluteError",
                                          "The mean of |y - y_pred| over all elements.");
  bind.metric<metrics::ManhattanDistance>("ManhattanDistance", "The sum of |y - y_pred|.");
  bind.metric<metrics::MeanError>("MeanError", "The mean of y - y_pred.");
  bind.metric<metrics::MaximumAbsoluteError>("MaximumAbsoluteError", "The largest |y - y_pred|.");
  bind.metric<metrics::GeometricMeanAbsoluteError>("GeometricMeanAbsoluteError",
                                                   "The geometric mean of |y - y_pred|.");
  bind.metric<metrics::CanberraMetric>(
      "CanberraMetric", "The sum of |y - y_pred| / (|y| + |y_pred|), where 0 / 0 is 0.");
  bind.metric<metrics::WaveHedgesDistance>(
      "WaveHedgesDistance", "The sum of |y - y_pred| / max(y, y_pred), where 0 / 0 is 0.");
  bind.metric<metrics::FractionalAbsoluteError>(
      "FractionalAbsoluteError",
      "The mean of 2 |y - y_pred| / (|y| + |y_pred|), where 0 / 0 is 0.");
  bind.metric<metrics::FractionalBias>(
      "FractionalBias", "The mean of 2 (y - y_pred) / (y + y_pred), where 0 / 0 is 0.");
  bind.metric<metrics::MeanAbsoluteRelativeError>("MeanAbsoluteRelativeError",
                                                  "The mean of |y - y_pred| / |y|.");
  bind.metric<metrics::MeanAbsolutePercentageError>(
      "MeanAbsolutePercentageError",
      "The mean of |y - y_pred| / |y|, as a fraction like scikit-learn's.");
  bind.metric<metrics::MeanNormalizedBias>("MeanNormalizedBias", "The mean of (y - y_pred) / y.");
  bind.metric<metrics::MeanPairwiseDistance>("MeanPairwiseDistance",
                                             "The mean over samples of the p-norm of y - y_pred.");
  bind.metric<metrics::CosineSimilarity>(
      "CosineSimilarity", "The mean over samples of the cosine between y_pred and y.");
}

}  // namespace devmetrics::python
