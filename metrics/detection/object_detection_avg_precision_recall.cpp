#include "devmetrics/metrics/detection.h"
#include "ops/detection.h"

namespace devmetrics::metrics {

ObjectDetectionAvgPrecisionRecall::ObjectDetectionAvgPrecisionRecall(const Options& options)
    : MetricOf("ObjectDetectionAvgPrecisionRecall", options, options, /*in_every_range=*/false) {}

at::Tensor ObjectDetectionAvgPrecisionRecall::finish(const State& state) const {
  return scores(ranking(state), 0, options().max_detections_per_image_per_class).mean(0);
}

}  // namespace devmetrics::metrics
