#pragma once

#include <vector>

#include "devmetrics/metric.h"

namespace devmetrics {

/// One image's N detections or true objects, of any dtype and on any device.
struct ImageBoxes {
  at::Tensor boxes;      ///< (N, 4): x1, y1, x2, y2.
  at::Tensor labels;     ///< Whole numbers from 0.
  at::Tensor scores{};   ///< Of detections.
  at::Tensor iscrowd{};  ///< Of objects, if some are crowds.
  at::Tensor area{};     ///< Of objects, if it is not their boxes'.
};

/// A batch for the detection metrics.
struct DEVMETRICS_API Boxes : TypedBatch {
  /// Throws unless there are as many images of each.
  Boxes(std::vector<ImageBoxes> detections, std::vector<ImageBoxes> objects);

  int64_t size() const override { return std::ssize(y); }

  std::vector<ImageBoxes> y_pred;
  std::vector<ImageBoxes> y;
};

}  // namespace devmetrics
