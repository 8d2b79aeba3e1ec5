#pragma once

#include "metrics/detection/matching.h"

namespace devmetrics::ops {

/// All images' outcomes for each class that has an object, by falling score. Ties keep their order.
class DetectionRanking {
 public:
  /// The outcomes were matched at so many IoU thresholds. Precision is averaged over `recalls`.
  DetectionRanking(std::span<const double> scores, std::span<const Outcome> outcomes,
                   std::span<const Truth> truths, size_t thresholds,
                   std::span<const double> recalls);

  /// Rising.
  const std::vector<int64_t>& labels() const { return labels_; }

  /// (classes, thresholds, 2): the average precision and the recall. A class with no object in the
  /// area range has NaN.
  at::Tensor scores(size_t area, int64_t most_detections) const;

  /// (classes, thresholds, recalls): the precisions that those are the averages of.
  at::Tensor curves(size_t area, int64_t most_detections) const;

 private:
  struct Ranked {
    double score;
    const Outcome* outcome;
  };

  struct OfClass {
    std::vector<Outcome> outcomes;
    std::array<double, 4> objects{};  // in each area range
  };

  /// `write(row, precision at each recall, recall)` fills in one row of `width` numbers.
  template <class Write>
  at::Tensor table(size_t area, int64_t most_detections, int64_t width, Write write) const;

  size_t thresholds_;
  std::span<const double> recalls_;
  std::vector<int64_t> labels_;
  std::vector<OfClass> classes_;
};

}  // namespace devmetrics::ops
