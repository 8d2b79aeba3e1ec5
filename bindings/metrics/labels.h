#pragma once

#include "common/convert.h"
#include "devmetrics/metric.h"

// The names that Python gives to groups and clusters of samples.
namespace devmetrics::python {

struct Labelled {
  at::Tensor numbers;              ///< One for each sample. Undefined for None.
  std::vector<GroupLabel> labels;  ///< If there are any, the numbers are indices into these.
};

GroupLabel read_label(py::handle given, Argument argument);
py::object to_python(const GroupLabel& label);

/// From None, an array of integers, or a sequence of integers, strings or tuples of those.
Labelled read_labels(const DeviceArbiter& arbiter, py::handle given, Argument argument);

/// The same, as one integer for each sample that does not depend on the rest of the batch.
at::Tensor read_clusters(const DeviceArbiter& arbiter, py::handle given, Argument argument);

/// The option `groups`. Labels that are not all integers go to `labels`, and the setting is then
/// their text, which this function also takes.
Setting read_declared_groups(py::handle given, Argument argument, std::vector<GroupLabel>& labels);

}  // namespace devmetrics::python
