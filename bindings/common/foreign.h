#pragma once

#include "common/convert.h"
#include "devmetrics/arbiter.h"

namespace devmetrics::python {

/// Whether the object offers DLPack. Bytes and NumPy's scalars, which have only a buffer, do not.
bool has_dlpack(py::handle object);

/// Whether it is a tensor or an array of numbers. NumPy also has arrays of strings and objects.
bool holds_numbers(py::handle given);

at::Tensor borrow(const DeviceArbiter& arbiter, py::handle array, Argument argument,
                  const detail::Target& target);

bool borrow_will_copy(py::handle array, Argument argument, const detail::Target& target);

/// Whether a tuple or a dict of arguments has a tensor such as a DTensor, or starts with a sequence
/// that does.
bool has_wrapper_tensor(py::handle arguments, bool looks_inside = true);

/// Of an object that has DLPack.
c10::Device device_of_array(py::handle array, Argument argument);

/// A tensor as it is, or an array borrowed where it lies.
at::Tensor read_array(const DeviceArbiter& arbiter, py::handle object, Argument argument);

}  // namespace devmetrics::python
