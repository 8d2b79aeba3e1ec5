#pragma once

#include <array>
#include <span>

#include "metrics/detection/run_lengths.h"

// The detections or the true objects of one image, and how much two of them overlap.
namespace devmetrics::ops {

enum class IouType : uint8_t { kBoxes, kMasks, kKeypoints };

struct Object {
  std::array<double, 4> corners;  ///< x1, y1, x2, y2.
  double box_area;
  double area;  ///< For the area ranges, and as the scale of keypoints.
  int64_t label;
  double score;
  bool is_crowd;
  bool is_ignored;  ///< To find it is neither right nor wrong.
  size_t index;     ///< In its image, which settles ties and finds its mask or its keypoints.
};

struct Keypoint {
  double x;
  double y;
  bool is_labelled;
};

struct Objects {
  std::vector<Object> all;
  std::vector<RunLengths> masks;
  std::array<int64_t, 2> mask_size{};
  std::vector<Keypoint> keypoints;
};

/// The IoU of boxes or masks, or the similarity of keypoints. Against a crowd, the union is the
/// detection alone.
struct Overlap {
  double operator()(const Object& detection, const Object& object) const;

  IouType type;
  std::span<const double> sigmas;
  const Objects& detections;
  const Objects& objects;
};

}  // namespace devmetrics::ops
