// From a dict for each image to Boxes.
#include "devmetrics/boxes.h"

#include "common/foreign.h"
#include "metrics/typed_inputs.h"

namespace devmetrics::python {
namespace {

/// None if there is no such key.
py::object entry_of(py::handle mapping, const char* key) {
  if (!PyDict_CheckExact(mapping.ptr())) return mapping.attr("get")(key);
  PyObject* found = PyDict_GetItemString(mapping.ptr(), key);
  return found == nullptr ? py::none() : py::reinterpret_borrow<py::object>(found);
}

bool is_mapping(py::handle given) { return PyDict_Check(given.ptr()) || py::hasattr(given, "get"); }

EncodedMask read_encoded_mask(std::string_view function, py::handle given) {
  const char* const wanted = "a dict with 'size' and with 'counts' or 'polygons', as in COCO";
  if (!is_mapping(given)) throw_type_error({function, "each of a list of masks"}, wanted, given);
  const auto size =
      read_as<std::vector<int64_t>>(entry_of(given, "size"), {function, "a mask's size"});
  TORCH_CHECK_VALUE(size.size() == 2, function, ": a mask's size is ", at::IntArrayRef(size),
                    ", but must be [height, width]");
  EncodedMask mask{.height = size[0], .width = size[1]};
  const py::object counts = entry_of(given, "counts");
  if (py::isinstance<py::bytes>(counts)) {
    mask.text = counts.cast<std::string>();
  } else if (py::isinstance<py::str>(counts)) {
    read(counts, {function, "a mask's counts"}, mask.text);
  } else if (!counts.is_none()) {
    read(counts, {function, "a mask's counts"}, mask.counts);
  } else {
    const py::object polygons = entry_of(given, "polygons");
    if (polygons.is_none()) throw_type_error({function, "each of a list of masks"}, wanted, given);
    read(polygons, {function, "a mask's polygons"}, mask.polygons.emplace());
  }
  return mask;
}

ImageBoxes read_image(std::string_view function, const DeviceArbiter& arbiter,
                      const detail::Extras& extras, py::handle given) {
  const auto array = [&](const char* key) {
    const py::object value = entry_of(given, key);
    return value.is_none() ? at::Tensor() : read_array(arbiter, value, {function, key});
  };
  ImageBoxes image{array("boxes"), array("labels"), array("scores"), array("iscrowd"),
                   array("area")};
  if (!image.boxes.defined()) {
    image.boxes = array("bbox");
    image.came_as_bbox = image.boxes.defined();
  }
  if (extras.keypoints) image.keypoints = array("keypoints");
  if (!extras.object_masks) return image;
  const py::object masks = entry_of(given, "masks");
  if (PyList_Check(masks.ptr()) || PyTuple_Check(masks.ptr())) {
    for (const py::handle mask : masks)
      image.encoded_masks.push_back(read_encoded_mask(function, mask));
  } else {
    image.masks = array("masks");
  }
  return image;
}

}  // namespace

std::unique_ptr<TypedBatch> read_boxes(std::string_view name, const DeviceArbiter& arbiter,
                                       const detail::Extras& extras, py::handle y_pred,
                                       py::handle y) {
  const auto read_side = [&](py::handle given, const char* side) {
    if (!is_sequence(given) || has_dlpack(given))
      throw_type_error({name, side}, "a list with a dict for each image", given);
    std::vector<ImageBoxes> images;
    for (const py::handle image : given) {
      if (!is_mapping(image))
        throw_type_error({name, c10::str("each of ", side)}, "a dict of tensors", image);
      images.push_back(read_image(name, arbiter, extras, image));
    }
    return images;
  };
  auto detections = read_side(y_pred, "y_pred");
  return std::make_unique<Boxes>(std::move(detections), read_side(y, "y"));
}

}  // namespace devmetrics::python
