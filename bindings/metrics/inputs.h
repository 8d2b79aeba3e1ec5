#pragma once

#include "common/convert.h"
#include "common/signature.h"
#include "devmetrics/metric_group.h"

// From the arguments of update() to a batch.
namespace devmetrics::python {

struct UpdateArguments {
  at::Tensor y_pred{};
  at::Tensor y{};
  UpdateOptions options{};
  std::unique_ptr<TypedBatch> typed{};  ///< In place of the others.
};

/// That of its members, if they agree.
Inputs inputs_of(const MetricGroup& group);

/// A mask or weights: None, a tensor, an array, a number or a list of numbers.
at::Tensor read_weights(const DeviceArbiter& arbiter, py::handle given, Argument argument);

/// What update() takes for the built-in metrics.
Signature update_signature();

/// `matched` is from update_signature.
UpdateArguments read_update(std::string_view name, const DeviceArbiter& arbiter, Inputs inputs,
                            const Signature::Matched& matched);

}  // namespace devmetrics::python
