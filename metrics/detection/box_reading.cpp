#include "metrics/detection/box_reading.h"

#include <algorithm>
#include <cmath>

#include "kernels/common/view.h"
#include "metrics/classes/labels.h"
#include "ops/views.h"

namespace devmetrics::ops {

void check_boxes(std::string_view op, std::string_view name,
                 const std::vector<ImageBoxes>& images) {
  for (size_t i = 0; i < images.size(); ++i) {
    const ImageBoxes& image = images[i];
    const auto check = [&](const char* key, const at::Tensor& tensor, bool is_needed, size_t rank) {
      TORCH_CHECK_VALUE(tensor.defined() || !is_needed, op, ": ", name, "[", i, "] has no '", key,
                        "'");
      if (!tensor.defined()) return;
      check_has_values(op, key, tensor);
      check_real(op, key, tensor);
      const std::array<int64_t, 2> wanted{image.labels.numel(), 4};
      TORCH_CHECK_VALUE(tensor.sizes() == at::IntArrayRef(wanted).slice(0, rank) ||
                            tensor.numel() + wanted[0] == 0,
                        op, ": ", name, "[", i, "]'s '", key, "' has shape ", tensor.sizes(),
                        ", but must have ", at::IntArrayRef(wanted).slice(0, rank));
    };
    check("labels", image.labels, true, 1);
    check("boxes", image.boxes, true, 2);
    check("scores", image.scores, name == "y_pred", 1);
    check("iscrowd", image.iscrowd, false, 1);
    check("area", image.area, false, 1);
  }
}

std::vector<ImageBoxes> unpadded_boxes(std::string_view op, const char* name,
                                       const at::Tensor& padded) {
  check_finite(op, name, padded);
  const bool has_scores = std::string_view(name) == "y_pred";
  const int64_t label = has_scores ? 5 : 4;
  std::vector<ImageBoxes> images;
  for (const at::Tensor& all : padded.to(at::kDouble).unbind()) {
    const at::Tensor rows = all.index_select(0, all.select(1, label).ge(0).nonzero().flatten());
    ImageBoxes& image = images.emplace_back(ImageBoxes{rows.slice(1, 0, 4), rows.select(1, label)});
    if (has_scores) image.scores = rows.select(1, 4);
    if (!has_scores && rows.size(1) == 6) image.iscrowd = rows.select(1, 5);
  }
  return images;
}

std::vector<Box> read_boxes(std::string_view op, std::string_view name, const ImageBoxes& image,
                            std::optional<int64_t> num_classes) {
  std::vector<Box> boxes(image.labels.numel());
  for (size_t i = 0; i < boxes.size(); ++i) boxes[i].index = i;
  const auto each = [&](const char* key, const at::Tensor& tensor, auto use) {
    if (!tensor.defined() || boxes.empty()) return;
    const at::Tensor dense = tensor.to(at::kDouble).resolve_neg().contiguous();
    const std::span values(dense.const_data_ptr<double>(), dense.numel());
    TORCH_CHECK_VALUE(
        std::ranges::all_of(values, [](double value) { return std::isfinite(value); }), op, ": ",
        name, " holds NaN or infinity in '", key, "'. The batch was not counted");
    for (size_t i = 0; i < boxes.size(); ++i)
      use(boxes[i], &values[i * (values.size() / boxes.size())]);
  };
  each("boxes", image.boxes, [&](Box& box, const double* at) {
    TORCH_CHECK_VALUE(
        at[0] <= at[2] && at[1] <= at[3], op, ": ", name, " has the box ",
        at::ArrayRef<double>(at, 4),
        ", which ends before it starts; give corners (x1, y1, x2, y2), not a width and height");
    box.corners = {at[0], at[1], at[2], at[3]};
    box.area = (at[2] - at[0]) * (at[3] - at[1]);
  });
  each("labels", image.labels, [&](Box& box, const double* label) {
    TORCH_CHECK_VALUE(kernels::is_label(*label, num_classes.value_or(kAnyClasses)), op, ": ", name,
                      " has the label ", *label,
                      "; labels are whole numbers from 0, and below num_classes if that is set");
    box.label = static_cast<int64_t>(*label);
  });
  if (name == "y_pred") {
    each("scores", image.scores, [](Box& box, const double* score) { box.score = *score; });
  } else {
    each("iscrowd", image.iscrowd, [](Box& box, const double* flag) { box.is_crowd = *flag != 0; });
    each("area", image.area, [](Box& box, const double* area) { box.area = *area; });
  }
  return boxes;
}

}  // namespace devmetrics::ops
