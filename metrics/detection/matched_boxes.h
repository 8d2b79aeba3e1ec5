#pragma once

#include "metrics/common/defining.h"
#include "metrics/detection/box_reading.h"
#include "metrics/detection/ranking.h"

namespace devmetrics::builtin {

/// What became of each detection of Boxes. It also takes tensors: detections (B, N, 6), each the
/// box, score and label, and objects (B, M, 5 or 6), each the box, label and perhaps
/// iscrowd. A row with a negative label is padding.
class MatchedBoxes : public Statistic {
 public:
  static constexpr std::array kAreaNames{"all", "small", "medium", "large"};
  static constexpr std::array kIouTypes{"bbox", "segm", "keypoints"};
  static constexpr std::array kBoxFormats{"xyxy", "xywh", "cxcywh"};

  /// It matches in the option area_range, or else in all four.
  explicit MatchedBoxes(Setup& setup);

  void check(const Batch& batch) const override;
  void read(const Batch& batch, Delta& delta) const override;

  ops::DetectionRanking ranking(const State& state) const;

  int64_t most_detections() const { return most_detections_; }
  bool has_keypoints() const { return spec_.type == ops::IouType::kKeypoints; }

 private:
  /// Adds one image, and returns how many of its detections end before they start.
  int64_t match(const Boxes& boxes, size_t image, ops::Matches& matches) const;
  void doubt_format(const Boxes& boxes, int64_t inverted) const;

  std::vector<double> ious_;
  std::vector<double> recalls_;
  std::vector<double> sigmas_;
  ops::ObjectSpec spec_;
  std::optional<size_t> only_area_;
  int64_t most_detections_;
  Slot scores_;
  Slot outcomes_;
  Slot truths_;
};

}  // namespace devmetrics::builtin
