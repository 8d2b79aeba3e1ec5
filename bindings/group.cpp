#include "bind_metric.h"
#include "devmetrics/metric_group.h"
#include "families.h"
#include "stateful.h"

namespace devmetrics::python {
namespace {

/// That of its members, if they agree.
Inputs inputs_of(const MetricGroup& group) {
  const Inputs inputs = group.members().front().second->inputs();
  for (const auto& [name, metric] : group.members()) {
    if (metric->inputs() != inputs) return Inputs::kPair;
  }
  return inputs;
}

std::unique_ptr<MetricGroup> make_group(py::handle metrics, py::handle device, py::handle arbiter) {
  const std::string name = MetricGroup::name();
  if (!py::hasattr(metrics, "items"))
    throw_type_error({name, "metrics"}, "a dict of metrics by name", metrics);
  MetricGroup::Members members;
  for (const auto& [key, metric] : py::dict(metrics.cast<py::object>())) {
    if (!py::isinstance<Metric>(metric))
      throw_type_error({name, "each of metrics"}, "a metric", metric);
    read(key, {name, "each name in metrics"},
         members.emplace_back("", holding(metric, metric.cast<Metric*>())).first);
  }
  Placement placement{read_device(device, {name, "device"})};
  read(arbiter, {name, "arbiter"}, placement.arbiter);
  return std::make_unique<MetricGroup>(std::move(members), placement);
}

/// In the order of the members.
template <class Convert>
py::dict by_name(const MetricGroup& group, Convert convert) {
  py::dict dict;
  for (const auto& [name, metric] : group.members()) dict[name.c_str()] = convert(name, *metric);
  return dict;
}

}  // namespace

void bind_group(py::module_& module) {
  py::class_<MetricGroup> group(module, "MetricGroup",
                                R"(Metrics that see the same batches; values come as a dict by name.

A batch is placed once, and reaches all the members or none. They are reduced over ranks together.)");
  bind_stateful(group, inputs_of, [](const MetricGroup& self, const MetricGroup::Values& values) {
    return by_name(self, [&](const std::string& name, const Metric& metric) {
      return value_to_python(metric, values.at(name));
    });
  });
  group
      .def(py::init(&make_group), py::arg("metrics"), py::kw_only(), py::arg("device") = "cpu",
           py::arg("arbiter") = py::none())
      .def("compute_tensor",
           [](const MetricGroup& self) {
             const MetricGroup::Values values = without_gil([&] { return self.compute_tensor(); });
             return by_name(self, [&](const std::string& name, const Metric& /*metric*/) {
               return to_python(values.at(name));
             });
           })
      .def_property_readonly("metrics", [](const py::object& self) {
        return by_name(
            self.cast<const MetricGroup&>(), [&](const std::string& /*name*/, Metric& metric) {
              return py::cast(&metric, py::return_value_policy::reference_internal, self);
            });
      });
}

}  // namespace devmetrics::python
