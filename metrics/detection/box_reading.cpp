#include "metrics/detection/box_reading.h"

#include <algorithm>
#include <cmath>

#include "kernels/common/view.h"
#include "metrics/classes/labels.h"
#include "ops/views.h"

namespace devmetrics::ops {
namespace {

/// The start of a message, such as "Metric: y_pred[3]".
std::string named(const ObjectSpec& spec, const ImageInput& image) {
  return c10::str(spec.op, image.is_predicted ? ": y_pred[" : ": y[", image.position, "]");
}

/// A tensor's values in order. For one image's few numbers, a tensor op would take longer than
/// this.
std::vector<double> numbers_in(const at::Tensor& tensor) {
  const auto copied = [](const auto* first, int64_t count) {
    return std::vector<double>(first, first + count);
  };
  const int64_t count = tensor.numel();
  if (tensor.is_contiguous() && !tensor.is_neg()) {
    if (tensor.scalar_type() == at::kFloat) return copied(tensor.const_data_ptr<float>(), count);
    if (tensor.scalar_type() == at::kLong) return copied(tensor.const_data_ptr<int64_t>(), count);
    if (tensor.scalar_type() == at::kDouble) return copied(tensor.const_data_ptr<double>(), count);
  }
  const at::Tensor dense = tensor.detach().to(at::kDouble).resolve_neg().contiguous();
  return copied(dense.const_data_ptr<double>(), count);
}

class ObjectReader {
 public:
  ObjectReader(const ObjectSpec& spec, const ImageInput& image) : spec_(spec), image_(image) {}

  Objects read() {
    const ImageBoxes& given = image_.given;
    objects_.all.resize(given.labels.numel());
    if (objects_.all.empty()) return {};
    for (size_t i = 0; i < objects_.all.size(); ++i) objects_.all[i].index = i;
    read_labels();
    if (spec_.type == IouType::kMasks) {
      given.masks.defined() ? read_dense_masks() : read_encoded_masks();
      for (Object& object : objects_.all)
        object.area = static_cast<double>(objects_.masks[object.index].area());
    } else if (spec_.type == IouType::kBoxes || !image_.is_predicted) {
      read_corners();
    }
    if (image_.is_predicted) {
      for_each("scores", given.scores, [](Object& own, const double* at) { own.score = *at; });
    } else {
      for_each("iscrowd", given.iscrowd,
               [](Object& own, const double* at) { own.is_ignored = own.is_crowd = *at != 0; });
    }
    if (spec_.type == IouType::kKeypoints) read_keypoints();
    if (!image_.is_predicted || spec_.type != IouType::kBoxes)
      for_each("area", given.area, [](Object& own, const double* at) { own.area = *at; });
    return std::move(objects_);
  }

 private:
  /// Calls `use(object, its numbers)`, unless the tensor is undefined.
  template <class Use>
  void for_each(const char* key, const at::Tensor& tensor, Use use) {
    if (!tensor.defined()) return;
    const std::vector<double> values = numbers_in(tensor);
    TORCH_CHECK_VALUE(
        std::ranges::all_of(values, [](double value) { return std::isfinite(value); }),
        named(spec_, image_), " holds NaN or infinity in '", key, "'. The batch was not counted");
    const size_t width = values.size() / objects_.all.size();
    for (Object& object : objects_.all) use(object, &values[object.index * width]);
  }

  void read_labels() {
    for_each("labels", image_.given.labels, [&](Object& object, const double* label) {
      TORCH_CHECK_VALUE(kernels::is_label(*label, spec_.num_classes.value_or(kAnyClasses)),
                        named(spec_, image_), " has the label ", *label,
                        "; labels are whole numbers from 0, and below num_classes if that is set");
      object.label = static_cast<int64_t>(*label);
    });
  }

  void read_corners() {
    const bool has_corners = spec_.format == BoxFormat::kCorners;
    const double to_corner = spec_.format == BoxFormat::kCentreAndSize ? 0.5 : 0;
    for_each("boxes", image_.given.boxes, [&](Object& object, const double* at) {
      const double width = has_corners ? at[2] - at[0] : at[2];
      const double height = has_corners ? at[3] - at[1] : at[3];
      // A model may predict such a box, which then overlaps nothing.
      TORCH_CHECK_VALUE(image_.is_predicted || (width >= 0 && height >= 0), named(spec_, image_),
                        " has the box ", at::ArrayRef<double>(at, 4),
                        has_corners
                            ? ", which ends before it starts; give corners (x1, y1, x2, y2), "
                              "not a width and height, or else set box_format='xywh'"
                            : ", whose width or height is negative");
      const double x = at[0] - (to_corner * width);
      const double y = at[1] - (to_corner * height);
      object.corners = {x, y, has_corners ? at[2] : x + width, has_corners ? at[3] : y + height};
      object.area = object.box_area = width * height;
    });
  }

  void read_dense_masks() {
    at::Tensor masks = image_.given.masks.detach();
    TORCH_CHECK_VALUE(
        !masks.is_floating_point() || masks.eq(0).logical_or_(masks.eq(1)).all().item<bool>(),
        named(spec_, image_), "'s 'masks' holds values other than 0 and 1; pass masks > 0.5");
    masks = masks.to(at::kBool).contiguous();
    const int64_t height = masks.size(-2);
    const int64_t width = masks.size(-1);
    objects_.mask_size = {height, width};
    const auto* pixels = static_cast<const uint8_t*>(masks.const_data_ptr());
    for (int64_t i = 0; i < masks.size(0); ++i)
      objects_.masks.emplace_back(pixels + (i * height * width), height, width);
  }

  void read_encoded_masks() {
    const std::vector<EncodedMask>& masks = image_.given.encoded_masks;
    objects_.mask_size = {masks.front().height, masks.front().width};
    for (const EncodedMask& mask : masks) {
      try {
        if (std::array{mask.height, mask.width} != objects_.mask_size)
          throw std::invalid_argument("has another size than the image's first mask");
        objects_.masks.emplace_back(mask);
      } catch (const std::invalid_argument& fault) {
        C10_THROW_ERROR(ValueError, c10::str(named(spec_, image_), "'s mask ",
                                             objects_.masks.size(), " ", fault.what()));
      }
    }
  }

  void read_keypoints() {
    const ImageBoxes& given = image_.given;
    const int64_t step = given.keypoints.size(2);
    for_each("keypoints", given.keypoints, [&](Object& object, const double* at) {
      for (int64_t i = 0; i < spec_.keypoints; ++i, at += step)
        objects_.keypoints.push_back({at[0], at[1], step == 3 && at[2] > 0});
      const auto own = std::span(objects_.keypoints).last(spec_.keypoints);
      if (image_.is_predicted) {
        const auto [left, right] = std::ranges::minmax(own, {}, &Keypoint::x);
        const auto [top, bottom] = std::ranges::minmax(own, {}, &Keypoint::y);
        object.area = (right.x - left.x) * (bottom.y - top.y);
      } else if (std::ranges::none_of(own, &Keypoint::is_labelled)) {
        TORCH_CHECK_VALUE(given.boxes.defined(), named(spec_, image_),
                          " has an object with no labelled keypoint, so it needs 'boxes' too");
        object.is_ignored = true;
      }
    });
  }

  const ObjectSpec& spec_;
  const ImageInput& image_;
  Objects objects_;
};

}  // namespace

void check_image(const ObjectSpec& spec, const ImageInput& image) {
  const ImageBoxes& given = image.given;
  const int64_t count = given.labels.defined() ? given.labels.numel() : 0;
  const auto check = [&](const char* key, const at::Tensor& tensor, bool is_needed,
                         at::IntArrayRef wanted) {
    TORCH_CHECK_VALUE(tensor.defined() || !is_needed, named(spec, image), " has no '", key, "'");
    if (!tensor.defined()) return;
    check_has_values(spec.op, key, tensor);
    check_real(spec.op, key, tensor);
    TORCH_CHECK_VALUE(tensor.sizes() == wanted || tensor.numel() + count == 0, named(spec, image),
                      "'s '", key, "' has shape ", tensor.sizes(), ", but must have ", wanted,
                      key[0] == 'k' ? "; keypoint_sigmas sets the number of keypoints" : "");
  };
  check("labels", given.labels, true, count);
  check("scores", given.scores, image.is_predicted, count);
  check("iscrowd", given.iscrowd, false, count);
  check("area", given.area, false, count);
  if (spec.type == IouType::kBoxes) {
    check("boxes", given.boxes, true, {count, 4});
  } else if (spec.type == IouType::kKeypoints) {
    const at::Tensor& points = given.keypoints;
    const bool are_pairs =
        image.is_predicted && points.defined() && points.dim() == 3 && points.size(2) == 2;
    check("keypoints", points, count > 0, {count, spec.keypoints, are_pairs ? 2 : 3});
    if (!image.is_predicted)
      check("boxes", given.boxes, count > 0 && !given.area.defined(), {count, 4});
  } else if (given.masks.defined()) {
    const at::IntArrayRef sizes = given.masks.sizes();
    const bool has_planes = sizes.size() == 3 || (sizes.size() == 4 && sizes[1] == 1);
    TORCH_CHECK_VALUE((has_planes && sizes[0] == count) || given.masks.numel() + count == 0,
                      named(spec, image), "'s 'masks' has shape ", sizes, ", but must be (", count,
                      ", height, width), with a mask for each label");
    check("masks", given.masks, true, sizes);
    TORCH_CHECK_VALUE(given.masks.numel() <= count * RunLengths::kMostPixels, named(spec, image),
                      "'s masks have over 4 billion pixels each; cut the image into tiles");
  } else {
    TORCH_CHECK_VALUE(std::ssize(given.encoded_masks) == count, named(spec, image), " has ", count,
                      " labels, but ", given.encoded_masks.size(),
                      " 'masks'; with iou_type='segm', give a mask for each label");
  }
}

std::vector<at::Tensor*> tensors_read(const ObjectSpec& spec, ImageBoxes& image) {
  std::vector<at::Tensor*> read{&image.labels, &image.scores, &image.iscrowd, &image.area,
                                spec.type == IouType::kMasks ? &image.masks : &image.boxes};
  if (spec.type == IouType::kKeypoints) read.push_back(&image.keypoints);
  return read;
}

Objects read_objects(const ObjectSpec& spec, const ImageInput& image) {
  return ObjectReader(spec, image).read();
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

}  // namespace devmetrics::ops
