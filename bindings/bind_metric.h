#pragma once

#include "convert.h"
#include "devmetrics/sample_metric.h"

namespace devmetrics::python {

inline void read(py::handle object, Argument argument, std::optional<DeviceArbiter>& out) {
  if (object.is_none()) return out.reset();
  if (!py::isinstance<DeviceArbiter>(object)) throw_type_error(argument, "a DeviceArbiter", object);
  out = object.cast<DeviceArbiter>();
}

/// As in ignite: True is "macro", False is "per_class", and None is "none".
inline void read(py::handle object, Argument argument, Averaged& out) {
  if (py::isinstance<py::str>(object)) return read(object, argument, out.name);
  if (!object.is_none() && !py::isinstance<py::bool_>(object))
    throw_type_error(argument, "a string, a bool or None", object);
  out = object.is_none() ? "none" : object.cast<bool>() ? "macro" : "per_class";
}

/// Options from keywords, by the struct's own list of fields. One named `first` may come by
/// position.
template <class Options>
Options read_options(std::string_view function, const py::args& positional,
                     const py::kwargs& keywords, const char* first = nullptr) {
  Options options;
  py::dict unread = keywords.attr("copy")();
  const bool has_first = first != nullptr && positional.size() == 1 && !unread.contains(first);
  if (has_first) unread[first] = positional[0];
  std::string names;
  const auto take = [&](const char* name, auto& field) {
    names += (names.empty() ? "" : ", ") + std::string(name);
    if (unread.contains(name)) read(unread.attr("pop")(name), {function, name}, field);
  };
  Options::fields(options, take);
  take("device", options.device);
  take("arbiter", options.arbiter);
  TORCH_CHECK_TYPE(has_first || positional.empty(), function,
                   ": pass options by keyword; they are ", names);
  TORCH_CHECK_TYPE(unread.empty(), function, ": there is no option '",
                   py::str(unread.begin()->first).cast<std::string>(), "'; the options are ",
                   names);
  return options;
}

/// Those of the options alone, for a metric that cannot be made from its defaults.
template <class Derived>
Settings default_settings() {
  if constexpr (requires(typename Derived::Options options) { options.base_metric; }) {
    return settings_of(typename Derived::Options());
  } else {
    return Derived().settings();
  }
}

/// Binds metrics whose examples have the same arguments. Their methods come from Metric.
struct Binder {
  py::module_& module;  // NOLINT(cppcoreguidelines-avoid-const-or-ref-data-members)
  const char* inputs;   ///< Of update().
  const char* options = "";

  /// `make(positional, keywords)` gives the options.
  template <class Derived, class Make>
  auto custom(const char* name, const std::string& doc, Make make) const {
    using Base = std::conditional_t<std::derived_from<Derived, SampleMetric>, SampleMetric, Metric>;
    return py::class_<Derived, Base>(module, name,
                                     described(name, doc, default_settings<Derived>()).c_str())
        .def(py::init([make](const py::args& positional, const py::kwargs& keywords) {
          return std::make_unique<Derived>(make(positional, keywords));
        }));
  }

  /// The option named `first` may come by position.
  template <class Derived>
  void metric(const char* name, const std::string& doc, const char* first = nullptr) const {
    custom<Derived>(
        name, doc, [name, first](const py::args& positional, const py::kwargs& keywords) {
          return read_options<typename Derived::Options>(name, positional, keywords, first);
        });
  }

  /// With the example, and with the options unless it tells of them itself.
  std::string described(const char* name, std::string doc, const Settings& defaults) const {
    if (doc.find("Options") == std::string::npos)
      doc += "\n\nOptions, by keyword: " + to_string(defaults) + (defaults.empty() ? "" : ", ") +
             "device='cpu', arbiter=None.";
    return c10::str(doc, "\n\n>>> metric = devmetrics.", name, "(", options,
                    ")\n>>> value = metric.update(", inputs, ").compute()");
  }
};

}  // namespace devmetrics::python
