#include "devmetrics/metrics/order.h"

#include "bind_metric.h"
#include "families.h"

namespace devmetrics::python {

void bind_order(py::module_& module) {
  bind_metric<metrics::MedianAbsoluteError>(module, "MedianAbsoluteError",
                                            "The median of |y - y_pred|.");
  bind_metric<metrics::MedianAbsolutePercentageError>(
      module, "MedianAbsolutePercentageError", "100 times the median of |y - y_pred| / |y|.");
  bind_metric<metrics::MedianRelativeAbsoluteError>(module, "MedianRelativeAbsoluteError",
                                                    "The median of |y - y_pred| / |y - mean y|.");
  bind_metric<metrics::GeometricMeanRelativeAbsoluteError>(
      module, "GeometricMeanRelativeAbsoluteError",
      "The geometric mean of |y - y_pred| / |y - mean y|.");
  bind_metric<metrics::SpearmanRankCorrelation>(
      module, "SpearmanRankCorrelation",
      "The correlation of ranks, with ties sharing their mean rank.");
  bind_metric<metrics::KendallRankCorrelation>(module, "KendallRankCorrelation",
                                               "Kendall's tau-b, or Stuart's tau-c.");
}

}  // namespace devmetrics::python
