// `make generate` writes this file from metrics/detection/definitions.cpp.
#pragma once

#include "devmetrics/boxes.h"
#include "devmetrics/definition.h"

namespace devmetrics::metrics {

struct DetectionOptions {
  /// Unset, 0.5 to 0.95 by 0.05.
  std::optional<std::vector<double>> iou_thresholds{};
  /// Unset, 0 to 1 by 0.01.
  std::optional<std::vector<double>> rec_thresholds{};
  /// If set, a label must be below it.
  std::optional<int64_t> num_classes{};
  int64_t max_detections_per_image_per_class = 100;
  /// It is one of "all", "small", "medium", "large".
  std::string area_range = "all";
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};

  static void fields(auto& self, auto visit) {
    visit("iou_thresholds", self.iou_thresholds);
    visit("rec_thresholds", self.rec_thresholds);
    visit("num_classes", self.num_classes);
    visit("max_detections_per_image_per_class", self.max_detections_per_image_per_class);
    visit("area_range", self.area_range);
  }
};

struct CocoOptions {
  /// If set, a label must be below it.
  std::optional<int64_t> num_classes{};
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};

  static void fields(auto& self, auto visit) { visit("num_classes", self.num_classes); }
};

/// COCO's average precision and average recall, each the mean over IoU thresholds and classes.
class DEVMETRICS_API ObjectDetectionAvgPrecisionRecall final
    : public MetricOf<ObjectDetectionAvgPrecisionRecall, DetectionOptions, detail::Defined<Metric>,
                      at::Tensor> {
 public:
  explicit ObjectDetectionAvgPrecisionRecall(const Options& options = {});
};

/// COCO's 12 figures by name, such as "AP@50..95". One of a size that no object has is NaN.
class DEVMETRICS_API CommonObjectDetectionMetrics final
    : public MetricOf<CommonObjectDetectionMetrics, CocoOptions, detail::Defined<Metric>,
                      NamedValues> {
 public:
  explicit CommonObjectDetectionMetrics(const Options& options = {});
};

}  // namespace devmetrics::metrics
