#pragma once

#include "metrics/detection/objects.h"

// From tensors to objects.
namespace devmetrics::ops {

enum class BoxFormat : uint8_t { kCorners, kCornerAndSize, kCentreAndSize };

/// How a metric reads each image.
struct ObjectSpec {
  std::string_view op;
  IouType type;
  BoxFormat format;
  std::optional<int64_t> num_classes;
  int64_t keypoints;  ///< How many each object has.
};

/// One image of y_pred or of y.
struct ImageInput {
  const ImageBoxes& given;
  bool is_predicted;
  size_t position;  ///< In the batch.
};

/// Shapes and dtypes.
void check_image(const ObjectSpec& spec, const ImageInput& image);

/// The tensors that `read_objects` reads. The others may stay on their device.
std::vector<at::Tensor*> tensors_read(const ObjectSpec& spec, ImageBoxes& image);

/// Of checked tensors on the host. Throws on a bad value.
Objects read_objects(const ObjectSpec& spec, const ImageInput& image);

/// Each image of a padded (B, N, columns) tensor on the host. Only "y_pred" has scores.
std::vector<ImageBoxes> unpadded_boxes(std::string_view op, const char* name,
                                       const at::Tensor& padded);

}  // namespace devmetrics::ops
