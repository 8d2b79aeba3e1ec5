#pragma once

#include <pybind11/pybind11.h>

namespace devmetrics::python {

void bind_policy(pybind11::module_& module);
void bind_placement(pybind11::module_& module);
void bind_watch(pybind11::module_& module);
void bind_metrics(pybind11::module_& module);
void bind_group(pybind11::module_& module);
void bind_scripting(pybind11::module_& module);
void bind_functional(pybind11::module_& module);
void bind_drop_in(pybind11::module_& module);

}  // namespace devmetrics::python
