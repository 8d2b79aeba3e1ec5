#pragma once

#include "convert.h"
#include "devmetrics/metric.h"

namespace devmetrics::python {

/// With `sync`, the group, or else the default group if there is one.
inline Ranks read_ranks(const Metric& metric, py::handle sync, py::handle group) {
  bool syncs = false;
  read(sync, {metric.name(), "sync"}, syncs);
  TORCH_CHECK_VALUE(syncs || group.is_none(), metric.name(),
                    ": group is of no use without sync=True");
  if (!syncs) return {};
  // By name, since torch's ProcessGroup belongs to another copy of pybind11.
  const py::object name = py::module_::import("devmetrics._ranks").attr("group_name")(group);
  return name.is_none() ? Ranks() : Ranks::named(name.cast<std::string>());
}

}  // namespace devmetrics::python
