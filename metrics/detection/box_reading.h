#pragma once

#include "devmetrics/boxes.h"
#include "metrics/detection/matching.h"

// From tensors to boxes. `name` is the argument's, and only "y_pred" has scores.
namespace devmetrics::ops {

/// Shapes and dtypes.
void check_boxes(std::string_view op, std::string_view name, const std::vector<ImageBoxes>& images);

/// Each image of a padded (B, N, columns) tensor on the host.
std::vector<ImageBoxes> unpadded_boxes(std::string_view op, const char* name,
                                       const at::Tensor& padded);

/// Of checked tensors on the host. Throws on a bad value.
std::vector<Box> read_boxes(std::string_view op, std::string_view name, const ImageBoxes& image,
                            std::optional<int64_t> num_classes);

}  // namespace devmetrics::ops
