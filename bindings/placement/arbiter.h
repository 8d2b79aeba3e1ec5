#pragma once

#include "common/convert.h"
#include "common/signature.h"
#include "devmetrics/arbiter.h"

namespace devmetrics::python {

/// The `self` of one of DeviceArbiter's methods.
inline const DeviceArbiter& arbiter_in(Given given) {
  return instance_of<DeviceArbiter>(given[0], {"DeviceArbiter", "self"}, "a DeviceArbiter");
}

void bind_place(py::module_& module, py::handle arbiter);
void bind_moves(py::module_& module, py::handle arbiter);

}  // namespace devmetrics::python
