#pragma once

#include <pybind11/pybind11.h>

namespace devmetrics::python {

void bind_placement(pybind11::module_& module);
void bind_metric_base(pybind11::module_& module);
void bind_images(pybind11::module_& module);

}  // namespace devmetrics::python
