#include "devmetrics/metrics/order.h"

#include "bind_metric.h"
#include "families.h"

namespace devmetrics::python {

void bind_order(py::module_& module) {
  const Binder bind{module, "torch.rand(16, 3), torch.rand(16, 3)"};
  bind.metric<metrics::MedianAbsoluteError>("MedianAbsoluteError", "The median of |y - y_pred|.");
  bind.metric<metrics::MedianAbsolutePercentageError>(
      "MedianAbsolutePercentageError", "100 times the median of |y - y_pred| / |y|.");
  bind.metric<metrics::MedianRelativeAbsoluteError>("MedianRelativeAbsoluteError",
                                                    "The median of |y - y_pred| / |y - mean y|.");
  bind.metric<metrics::GeometricMeanRelativeAbsoluteError>(
      "GeometricMeanRelativeAbsoluteError", "The geometric mean of |y - y_pred| / |y - mean y|.");
  bind.metric<metrics::SpearmanRankCorrelation>(
      "SpearmanRankCorrelation", "The correlation of ranks, with ties sharing their mean rank.");
  bind.metric<metrics::KendallRankCorrelation>("KendallRankCorrelation",
                                               "Kendall's tau-b, or Stuart's tau-c.");
}

}  // namespace devmetrics::python
