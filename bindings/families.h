#pragma once

#include <pybind11/pybind11.h>

namespace devmetrics {
class DeviceArbiter;
}  // namespace devmetrics

namespace devmetrics::python {

void bind_policy(pybind11::module_& module);
void bind_placement(pybind11::module_& module);
void bind_moves(pybind11::module_& module, pybind11::class_<DeviceArbiter>& arbiter);
void bind_watch(pybind11::module_& module);
void bind_metric_base(pybind11::module_& module);
void bind_functional(pybind11::module_& module);
void bind_aggregates(pybind11::module_& module);
void bind_classes(pybind11::module_& module);
void bind_curves(pybind11::module_& module);
void bind_errors(pybind11::module_& module);
void bind_fit(pybind11::module_& module);
void bind_order(pybind11::module_& module);
void bind_clustering(pybind11::module_& module);
void bind_detection(pybind11::module_& module);
void bind_distributions(pybind11::module_& module);
void bind_fairness(pybind11::module_& module);
void bind_generative(pybind11::module_& module);
void bind_retrieval(pybind11::module_& module);
void bind_text(pybind11::module_& module);
void bind_group(pybind11::module_& module);
void bind_images(pybind11::module_& module);

}  // namespace devmetrics::python
