#pragma once

#include "common/convert.h"
#include "devmetrics/metric.h"

// What metrics and groups take and give besides batches. `name` starts each message.
namespace devmetrics::python {

/// With `sync`, the group, or else the default group if there is one. Without, nothing.
std::optional<Ranks> read_ranks(std::string_view name, py::handle sync, py::handle group);

/// Each value has the type that to_python gives.
Settings read_settings(const py::dict& values);

py::dict to_python(const StateDict& dict);
StateDict read_state_dict(std::string_view name, const py::object& object);

/// A float, a dict, an estimate or a tensor. Groups that are not declared as integers are named by
/// their places.
py::object value_to_python(const Metric& metric, const at::Tensor& value);

/// Or an estimate, which has names too.
bool gives_dict(const Metric& metric);

}  // namespace devmetrics::python
