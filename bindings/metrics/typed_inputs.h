#pragma once

#include "common/convert.h"
#include "devmetrics/scripting.h"

// From Python's lists to Texts and Boxes.
namespace devmetrics::python {

std::unique_ptr<TypedBatch> read_texts(std::string_view name, const DeviceArbiter& arbiter,
                                       py::handle y_pred, py::handle y);
std::unique_ptr<TypedBatch> read_boxes(std::string_view name, const DeviceArbiter& arbiter,
                                       const detail::Extras& extras, py::handle y_pred,
                                       py::handle y);

}  // namespace devmetrics::python
