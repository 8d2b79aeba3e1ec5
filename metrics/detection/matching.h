#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

// COCO's evaluation of boxes, on the host.
namespace devmetrics::ops {

struct Box {
  std::array<double, 4> corners;  ///< x1, y1, x2, y2.
  int64_t label;
  double area;
  double score;
  bool is_crowd;
  size_t index;  ///< In its image, which settles ties.
};

struct AreaRange {
  double least;
  double most;

  bool holds(double area) const { return area >= least && area <= most; }
};

/// What became of a detection. The masks have a bit for each IoU threshold of each area range; with
/// neither bit set, it is ignored.
struct Outcome {
  int64_t label;
  int64_t rank;  ///< Among its image's detections of its class.
  uint64_t true_mask;
  uint64_t false_mask;
};

struct Truth {
  int64_t label;
  uint64_t area_mask;  ///< The ranges in which it should be found.
};

struct Matching {
  std::span<const double> iou_thresholds;
  std::span<const AreaRange> areas;
  int64_t most_detections;  ///< For each class in an image.
};

struct Matches {
  std::vector<double> scores;
  std::vector<Outcome> outcomes;
  std::vector<Truth> truths;

  /// Matches greedily, best score first.
  void add_image(const Matching& matching, std::vector<Box> detections, std::vector<Box> objects);
};

/// All images' outcomes, by class and then by falling score. Ties keep their order.
class DetectionRanking {
 public:
  DetectionRanking(std::span<const double> scores, std::span<const Outcome> outcomes,
                   std::span<const Truth> truths);

  struct Scores {
    double precision;
    double recall;
  };

  /// For each threshold, the mean over the classes that have an object in the range; NaN if none
  /// has.
  std::vector<Scores> scores(size_t area, size_t thresholds, int64_t most_detections,
                             std::span<const double> recalls) const;

 private:
  std::vector<Outcome> outcomes_;
  std::vector<Truth> truths_;
};

}  // namespace devmetrics::ops
