#pragma once

#include <optional>
#include <string>
#include <vector>

#include "devmetrics/metric.h"

namespace devmetrics {

/// One object's mask in one of COCO's three encodings. Runs go down the columns, and the first run
/// is of background.
struct EncodedMask {
  int64_t height = 0;
  int64_t width = 0;
  std::string text{};             ///< The compressed lengths of the runs.
  std::vector<int64_t> counts{};  ///< Or those lengths as numbers.
  /// Or outlines, each as x1, y1, x2, y2 and so on. The mask is their union.
  std::optional<std::vector<std::vector<double>>> polygons{};
};

/// One image's N detections or true objects, of any dtype and on any device. A metric reads the
/// boxes, the masks or the keypoints, as its option iou_type says.
struct ImageBoxes {
  at::Tensor boxes;      ///< (N, 4): x1, y1, x2, y2, unless the option box_format says otherwise.
  at::Tensor labels;     ///< Whole numbers from 0.
  at::Tensor scores{};   ///< For detections only: their confidences.
  at::Tensor iscrowd{};  ///< For true objects only: which are crowds. Optional.
  at::Tensor area{};     ///< Optional; by default, the area of each box or mask.
  at::Tensor masks{};    ///< (N, H, W) or (N, 1, H, W).
  std::vector<EncodedMask> encoded_masks{};  ///< In place of `masks`.
  at::Tensor keypoints{};     ///< (N, K, 3): x, y and visibility. Detections may be (N, K, 2).
  bool came_as_bbox = false;  ///< For the library's own use.
};

/// A batch for the detection metrics.
struct DEVMETRICS_API Boxes : TypedBatch {
  /// Throws unless both vectors have the same number of images.
  Boxes(std::vector<ImageBoxes> detections, std::vector<ImageBoxes> objects);

  int64_t size() const override { return std::ssize(y); }

  std::vector<ImageBoxes> y_pred;
  std::vector<ImageBoxes> y;
};

}  // namespace devmetrics
