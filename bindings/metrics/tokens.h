#pragma once

#include "common/convert.h"

// A compiled graph can hold tensors but no metric. So each metric and group has a token: a tensor
// on the host with a serial number, by which the graph's op finds it again. The GIL guards these.
namespace devmetrics::python {

/// Sets `serial`. The owner is not kept alive, and must call forget_token when it goes.
py::object make_token(py::handle owner, int64_t& serial);
void forget_token(int64_t serial);

py::object owner_of_token(py::handle token);

}  // namespace devmetrics::python
