#pragma once

#include "common/signature.h"
#include "devmetrics/definition.h"

namespace devmetrics::python {

/// A subclass that adds nothing to its objects.
py::object add_class(py::module_& module, const char* name, py::handle base,
                     const std::string& doc);

/// One for each definition.
void add_defined_classes(py::module_& module);

/// That of `self`, or None.
py::object extractor_in(Given given);

/// The metric that `self` wraps, with no data; or None.
py::object base_in(Given given);

py::object to_python(const Samples& samples);

/// Adds the listing's method to a metric's class.
void add_listing(py::handle type, const detail::Listing& listing);

/// The families as plain data, for scripts/generate.py.
py::list describe_families();

}  // namespace devmetrics::python
