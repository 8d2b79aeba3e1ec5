#include "metrics/detection/objects.h"

#include <algorithm>
#include <cfloat>
#include <cmath>

namespace devmetrics::ops {
namespace {

double over_union(double shared, double detected, double wanted, bool is_crowd) {
  return shared > 0 ? shared / (is_crowd ? detected : detected + wanted - shared) : 0;
}

double box_overlap(const Object& detection, const Object& object) {
  const auto extent = [&](int axis) {
    return std::min(detection.corners[axis + 2], object.corners[axis + 2]) -
           std::max(detection.corners[axis], object.corners[axis]);
  };
  if (extent(0) <= 0 || extent(1) <= 0) return 0;
  return over_union(extent(0) * extent(1), detection.box_area, object.box_area, object.is_crowd);
}

/// An object with no labelled keypoint is near whatever lies in a box three times as wide as its
/// own.
double keypoint_similarity(const Keypoint* found, const Keypoint* wanted, const Object& object,
                           std::span<const double> sigmas) {
  const bool has_labels = std::any_of(wanted, wanted + sigmas.size(),
                                      [](const Keypoint& each) { return each.is_labelled; });
  const auto outside = [&](double place, int axis) {
    const double side = object.corners[axis + 2] - object.corners[axis];
    return std::max(
        {0.0, object.corners[axis] - side - place, place - object.corners[axis + 2] - side});
  };
  double total = 0;
  double count = 0;
  for (size_t i = 0; i < sigmas.size(); ++i) {
    if (has_labels && !wanted[i].is_labelled) continue;
    const double x = has_labels ? found[i].x - wanted[i].x : outside(found[i].x, 0);
    const double y = has_labels ? found[i].y - wanted[i].y : outside(found[i].y, 1);
    total += std::exp(-((x * x) + (y * y)) / (4 * sigmas[i] * sigmas[i]) /
                      (object.area + DBL_EPSILON) / 2);
    count += 1;
  }
  return total / count;
}

}  // namespace

double Overlap::operator()(const Object& detection, const Object& object) const {
  if (type == IouType::kBoxes) return box_overlap(detection, object);
  if (type == IouType::kKeypoints) {
    return keypoint_similarity(&detections.keypoints[detection.index * sigmas.size()],
                               &objects.keypoints[object.index * sigmas.size()], object, sigmas);
  }
  const RunLengths& found = detections.masks[detection.index];
  const RunLengths& wanted = objects.masks[object.index];
  return over_union(static_cast<double>(found.pixels_shared_with(wanted)),
                    static_cast<double>(found.area()), static_cast<double>(wanted.area()),
                    object.is_crowd);
}

}  // namespace devmetrics::ops
