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
  /// Whether boxes, masks or keypoints are compared. It is one of "bbox", "segm", "keypoints".
  std::string iou_type = "bbox";
  /// Unset, boxes are corners. COCO's files have "xywh". It is one of "xyxy", "xywh", "cxcywh".
  std::optional<std::string> box_format{};
  /// One for each keypoint. Unset, COCO's 17 for a person.
  std::optional<std::vector<double>> keypoint_sigmas{};

  static void fields(auto& self, auto visit) {
    visit("iou_thresholds", self.iou_thresholds);
    visit("rec_thresholds", self.rec_thresholds);
    visit("num_classes", self.num_classes);
    visit("max_detections_per_image_per_class", self.max_detections_per_image_per_class);
    visit("area_range", self.area_range);
    visit("iou_type", self.iou_type);
    visit("box_format", self.box_format);
    visit("keypoint_sigmas", self.keypoint_sigmas);
  }
};

struct CocoOptions {
  /// If set, a label must be below it.
  std::optional<int64_t> num_classes{};
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};
  /// Unset, 100, or 20 for keypoints.
  std::optional<int64_t> max_detections_per_image_per_class{};
  /// Whether boxes, masks or keypoints are compared. It is one of "bbox", "segm", "keypoints".
  std::string iou_type = "bbox";
  /// Unset, boxes are corners. COCO's files have "xywh". It is one of "xyxy", "xywh", "cxcywh".
  std::optional<std::string> box_format{};
  /// One for each keypoint. Unset, COCO's 17 for a person.
  std::optional<std::vector<double>> keypoint_sigmas{};

  static void fields(auto& self, auto visit) {
    visit("num_classes", self.num_classes);
    visit("max_detections_per_image_per_class", self.max_detections_per_image_per_class);
    visit("iou_type", self.iou_type);
    visit("box_format", self.box_format);
    visit("keypoint_sigmas", self.keypoint_sigmas);
  }
};

/// COCO's average precision and average recall, each the mean over IoU thresholds and classes.
class DEVMETRICS_API ObjectDetectionAvgPrecisionRecall final
    : public MetricOf<ObjectDetectionAvgPrecisionRecall, DetectionOptions, detail::Defined<Metric>,
                      at::Tensor> {
 public:
  explicit ObjectDetectionAvgPrecisionRecall(const Options& options = {});

  /// The same figures for each label that y has had.
  Samples per_class(const Ranks& ranks = {}) const {
    return detail::listed(*this, "per_class", ranks);
  }
};

/// COCO's 12 figures by name, such as "AP@50..95", or its 10 for keypoints. One of a size that no
/// object has is NaN.
class DEVMETRICS_API CommonObjectDetectionMetrics final
    : public MetricOf<CommonObjectDetectionMetrics, CocoOptions, detail::Defined<Metric>,
                      NamedValues> {
 public:
  explicit CommonObjectDetectionMetrics(const Options& options = {});

  /// The same figures for each label that y has had.
  Samples per_class(const Ranks& ranks = {}) const {
    return detail::listed(*this, "per_class", ranks);
  }
};

}  // namespace devmetrics::metrics
