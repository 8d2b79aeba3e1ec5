#include "devmetrics/metrics/curves.h"

#include "bind_metric.h"
#include "families.h"

namespace devmetrics::python {

void bind_curves(py::module_& module) {
  bind_metric<metrics::ROC_AUC>(
      module, "ROC_AUC",
      "The area under the ROC curve; for several classes, of each against the rest.");
  bind_metric<metrics::AveragePrecision>(
      module, "AveragePrecision", "The sum over thresholds of precision times the gain in recall.");
  bind_metric<metrics::MeanAveragePrecision>(module, "MeanAveragePrecision",
                                             "AveragePrecision, averaged by class_mean, and "
                                             "perhaps only at the recalls in rec_thresholds.");
  bind_metric<metrics::RocCurve>(module, "RocCurve",
                                 "Three rows for binary input: false positive rate, true positive "
                                 "rate and threshold, from a threshold of infinity down.");
  bind_metric<metrics::PrecisionRecallCurve>(
      module, "PrecisionRecallCurve",
      "Three rows for binary input: precision, recall and threshold, up to a threshold of "
      "infinity, where they are 1 and 0.");
}

}  // namespace devmetrics::python
