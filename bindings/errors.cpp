#include "devmetrics/metrics/errors.h"

#include "bind_metric.h"
#include "families.h"

namespace devmetrics::python {

void bind_errors(py::module_& module) {
  bind_metric<metrics::MeanSquaredError>(module, "MeanSquaredError",
                                         "The mean of (y - y_pred)² over all elements.");
  bind_metric<metrics::RootMeanSquaredError>(module, "RootMeanSquaredError",
                                             "The square root of MeanSquaredError.");
  bind_metric<metrics::MeanAbsoluteError>(module, "MeanAbsoluteError",
                                          "The mean of |y - y_pred| over all elements.");
  bind_metric<metrics::ManhattanDistance>(module, "ManhattanDistance", "The sum of |y - y_pred|.");
  bind_metric<metrics::MeanError>(module, "MeanError", "The mean of y - y_pred.");
  bind_metric<metrics::MaximumAbsoluteError>(module, "MaximumAbsoluteError",
                                             "The largest |y - y_pred|.");
  bind_metric<metrics::GeometricMeanAbsoluteError>(module, "GeometricMeanAbsoluteError",
                                                   "The geometric mean of |y - y_pred|.");
  bind_metric<metrics::CanberraMetric>(
      module, "CanberraMetric", "The sum of |y - y_pred| / (|y| + |y_pred|), where 0 / 0 is 0.");
  bind_metric<metrics::WaveHedgesDistance>(
      module, "WaveHedgesDistance", "The sum of |y - y_pred| / max(y, y_pred), where 0 / 0 is 0.");
  bind_metric<metrics::FractionalAbsoluteError>(
      module, "FractionalAbsoluteError",
      "The mean of 2 |y - y_pred| / (|y| + |y_pred|), where 0 / 0 is 0.");
  bind_metric<metrics::FractionalBias>(
      module, "FractionalBias", "The mean of 2 (y - y_pred) / (y + y_pred), where 0 / 0 is 0.");
  bind_metric<metrics::MeanAbsoluteRelativeError>(module, "MeanAbsoluteRelativeError",
                                                  "The mean of |y - y_pred| / |y|.");
  bind_metric<metrics::MeanAbsolutePercentageError>(
      module, "MeanAbsolutePercentageError",
      "The mean of |y - y_pred| / |y|, as a fraction like scikit-learn's.");
  bind_metric<metrics::MeanNormalizedBias>(module, "MeanNormalizedBias",
                                           "The mean of (y - y_pred) / y.");
  bind_metric<metrics::MeanPairwiseDistance>(module, "MeanPairwiseDistance",
                                             "The mean over samples of the p-norm of y - y_pred.");
  bind_metric<metrics::CosineSimilarity>(
      module, "CosineSimilarity", "The mean over samples of the cosine between y_pred and y.");
}

}  // namespace devmetrics::python
