#pragma once

#include "metrics/common/defining.h"
#include "metrics/detection/matching.h"

namespace devmetrics::builtin {

/// What became of each detection of Boxes. It also takes tensors: detections (B, N, 6), each the
/// corners, score and label, and objects (B, M, 5 or 6), each the corners, label and perhaps
/// iscrowd. A row with a negative label is padding.
class MatchedBoxes final : public Statistic {
 public:
  static constexpr std::array kAreaNames{"all", "small", "medium", "large"};

  /// It matches in the option area_range, or else in all four.
  explicit MatchedBoxes(Setup& setup, std::vector<std::string> value_names = {});

  void check(const Batch& batch) const override;
  void read(const Batch& batch, Delta& delta) const override;

  ops::DetectionRanking ranking(const State& state) const;

  /// (thresholds, 2): the average precision and the recall.
  at::Tensor scores(const ops::DetectionRanking& ranking, size_t area,
                    int64_t most_detections) const;
  int64_t most_detections() const { return most_detections_; }

 private:
  std::vector<double> ious_;
  std::vector<double> recalls_;
  std::optional<size_t> only_area_;
  std::optional<int64_t> num_classes_;
  int64_t most_detections_;
  Slot scores_;
  Slot outcomes_;
  Slot truths_;
};

}  // namespace devmetrics::builtin
