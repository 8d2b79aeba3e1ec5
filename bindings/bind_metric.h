#pragma once

#include "convert.h"
#include "devmetrics/sample_metric.h"

namespace devmetrics::python {

inline void read(py::handle object, Argument argument, std::optional<DeviceArbiter>& out) {
  if (object.is_none()) return out.reset();
  if (!py::isinstance<DeviceArbiter>(object)) throw_type_error(argument, "a DeviceArbiter", object);
  out = object.cast<DeviceArbiter>();
}

/// Options from keywords, by the struct's own list of fields.
template <class Options>
Options read_options(std::string_view function, const py::args& positional,
                     const py::kwargs& keywords) {
  Options options;
  py::dict unread = keywords.attr("copy")();
  std::string names;
  const auto take = [&](const char* name, auto& field) {
    names += (names.empty() ? "" : ", ") + std::string(name);
    if (unread.contains(name)) read(unread.attr("pop")(name), {function, name}, field);
  };
  Options::fields(options, take);
  take("device", options.device);
  take("arbiter", options.arbiter);
  TORCH_CHECK_TYPE(positional.empty(), function, ": pass options by keyword; they are ", names);
  TORCH_CHECK_TYPE(unread.empty(), function, ": there is no option '",
                   py::str(unread.begin()->first).cast<std::string>(), "'; the options are ",
                   names);
  return options;
}

/// All that a metric needs; its methods come from Metric.
template <class Derived>
void bind_metric(py::module_& module, const char* name, const char* doc) {
  using Base = std::conditional_t<std::derived_from<Derived, SampleMetric>, SampleMetric, Metric>;
  py::class_<Derived, Base>(module, name, doc)
      .def(py::init([name](const py::args& positional, const py::kwargs& keywords) {
        return std::make_unique<Derived>(
            read_options<typename Derived::Options>(name, positional, keywords));
      }));
}

}  // namespace devmetrics::python
