#pragma once

#include "common/convert.h"
#include "devmetrics/metric.h"

// From the arguments of update() to a batch.
namespace devmetrics::python {

struct GivenArguments {
  py::object y_pred;
  py::object y;
  py::object groups;
  py::handle mask;
  py::handle ids;
  py::handle weights;
};

struct UpdateArguments {
  at::Tensor y_pred{};
  at::Tensor y{};
  UpdateOptions options{};
  std::unique_ptr<TypedBatch> typed{};  ///< In place of the others.
};

UpdateArguments read_update(std::string_view name, const DeviceArbiter& arbiter, Inputs inputs,
                            GivenArguments given);

}  // namespace devmetrics::python
