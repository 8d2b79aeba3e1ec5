#include "devmetrics/metrics/curves.h"

#include "bind_metric.h"
#include "families.h"

namespace devmetrics::python {

void bind_curves(py::module_& module) {
  const Binder bind{module, "torch.rand(16), torch.arange(16) % 2"};
  bind.metric<metrics::ROC_AUC>(
      "ROC_AUC", "The area under the ROC curve; for several classes, of each against the rest.");
  bind.metric<metrics::AveragePrecision>(
      "AveragePrecision", "The sum over thresholds of precision times the gain in recall.");
  bind.metric<metrics::MeanAveragePrecision>("MeanAveragePrecision",
                                             "AveragePrecision, averaged by class_mean, and "
                                             "perhaps only at the recalls in rec_thresholds.");
  bind.metric<metrics::RocCurve>("RocCurve",
                                 "Three rows for binary input: false positive rate, true positive "
                                 "rate and threshold, from a threshold of infinity down.");
  bind.metric<metrics::PrecisionRecallCurve>(
      "PrecisionRecallCurve",
      "Three rows for binary input: precision, recall and threshold, up to a threshold of "
      "infinity, where they are 1 and 0.");
}

}  // namespace devmetrics::python
