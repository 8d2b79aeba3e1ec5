#pragma once

#include "devmetrics/boxes.h"

namespace devmetrics::ops {
class DetectionRanking;
}

namespace devmetrics::metrics {

struct DetectionOptions {
  std::optional<std::vector<double>> iou_thresholds{};  ///< Unset, 0.5 to 0.95 by 0.05.
  std::optional<std::vector<double>> rec_thresholds{};  ///< Unset, 0 to 1 by 0.01.
  std::optional<int64_t> num_classes{};                 ///< If set, a label must be below it.
  int64_t max_detections_per_image_per_class = 100;
  std::string area_range = "all";  ///< Or "small", "medium" or "large".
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
  std::optional<int64_t> num_classes{};  ///< If set, a label must be below it.
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};

  static void fields(auto& self, auto visit) { visit("num_classes", self.num_classes); }
};

namespace detail {

/// The base of metrics of Boxes. It also takes tensors: detections (B, N, 6), each the corners,
/// score and label, and objects (B, M, 5 or 6), each the corners, label and perhaps iscrowd. A row
/// with a negative label is padding.
class DEVMETRICS_API DetectionMetric : public Metric {
 protected:
  /// It matches in `options.area_range`, or with `in_every_range` in all four.
  DetectionMetric(std::string name, Settings settings, const Placement& placement,
                  const DetectionOptions& options, bool in_every_range);

  ops::DetectionRanking ranking(const State& state) const;

  /// (thresholds, 2): the average precision and the recall.
  at::Tensor scores(const ops::DetectionRanking& ranking, size_t area,
                    int64_t most_detections) const;

 private:
  void check(const Batch& batch) const final;
  void accumulate(const Batch& batch, State& state) const final;

  std::vector<double> ious_;
  std::vector<double> recalls_;
  std::optional<size_t> only_area_;
  std::optional<int64_t> num_classes_;
  int64_t most_detections_;
  Slot scores_ = declare(StateSpec::list("scores", at::kDouble));
  Slot outcomes_ = declare(StateSpec::list("outcomes", at::kLong, std::vector<int64_t>{4}));
  Slot truths_ = declare(StateSpec::list("truths", at::kLong, std::vector<int64_t>{2}));
};

}  // namespace detail

/// COCO's average precision and average recall, each the mean over IoU thresholds and classes.
class DEVMETRICS_API ObjectDetectionAvgPrecisionRecall final
    : public MetricOf<ObjectDetectionAvgPrecisionRecall, DetectionOptions, detail::DetectionMetric,
                      at::Tensor> {
 public:
  explicit ObjectDetectionAvgPrecisionRecall(const Options& options = {});

 private:
  at::Tensor finish(const State& state) const override;
};

/// COCO's 12 figures by name, such as "AP@50..95". One of a size that no object has is NaN.
class DEVMETRICS_API CommonObjectDetectionMetrics final
    : public MetricOf<CommonObjectDetectionMetrics, CocoOptions, detail::DetectionMetric,
                      NamedValues> {
 public:
  explicit CommonObjectDetectionMetrics(const Options& options = {});

 private:
  at::Tensor finish(const State& state) const override;
};

}  // namespace devmetrics::metrics
