#include "devmetrics/metrics/detection.h"

#include "bind_metric.h"
#include "families.h"

namespace devmetrics::python {

void bind_detection(py::module_& module) {
  const Binder bind{module,
                    "[{\"boxes\": torch.tensor([[0, 0, 9, 9]]), \"labels\": torch.tensor([1]), "
                    "\"scores\": torch.tensor([0.9])}], [{\"boxes\": torch.tensor([[0, 0, 9, 9]]), "
                    "\"labels\": torch.tensor([1])}]"};
  bind.metric<metrics::ObjectDetectionAvgPrecisionRecall>(
      "ObjectDetectionAvgPrecisionRecall",
      "COCO's average precision and average recall, each the mean over IoU thresholds and "
      "classes.");
  bind.metric<metrics::CommonObjectDetectionMetrics>(
      "CommonObjectDetectionMetrics",
      "COCO's 12 figures by name, such as \"AP@50..95\". One of a size that no object has is NaN.");
}

}  // namespace devmetrics::python
