#pragma once

#include "metrics/detection/objects.h"

// COCO's matching of detections to objects, on the host.
namespace devmetrics::ops {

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
  IouType type;
  std::span<const double> sigmas;
  std::span<const double> iou_thresholds;  ///< Rising.
  std::span<const AreaRange> areas;
  int64_t most_detections;  ///< For each class in an image.
};

struct Matches {
  std::vector<double> scores;
  std::vector<Outcome> outcomes;
  std::vector<Truth> truths;

  /// Matches greedily, best score first.
  void add_image(const Matching& matching, Objects detections, Objects objects);
};

}  // namespace devmetrics::ops
