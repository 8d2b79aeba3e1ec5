#pragma once

#include "common/convert.h"
#include "metrics/options.h"

// What the metrics that hold a network have besides.
namespace devmetrics::python {

/// Fills in `parts` from a feature_extractor or a backbone, which may be None. Returns what every
/// Python object that holds the metric must keep alive, or null.
py::object read_network(const detail::Definition& definition, py::handle given,
                        const GivenOptions& options, detail::Parts& parts);

void add_network_methods(py::module_& module);

}  // namespace devmetrics::python
