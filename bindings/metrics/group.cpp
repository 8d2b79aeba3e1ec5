#include "devmetrics/metric_group.h"
#include "metrics/methods.h"
#include "metrics/options.h"
#include "parts.h"

namespace devmetrics::python {
namespace {

py::object construct_group(Given given) {
  const std::string name = MetricGroup::name();
  if (!py::hasattr(given[1], "items"))
    throw_type_error({name, "metrics"}, "a dict of metrics by name", given[1]);
  const py::dict objects;
  MetricGroup::Members members;
  for (const auto& [key, metric] : py::dict(given[1])) {
    if (!Held<Metric>::is_instance(metric))
      throw_type_error({name, "each of metrics"}, "a metric", metric);
    members.emplace_back(read_as<std::string>(key, {name, "each name in metrics"}),
                         Held<Metric>::of(metric).value);
    objects[members.back().first.c_str()] = metric;
  }
  const Placement placement{read_device(given[2], {name, "device"}), read_arbiter(name, given[3])};
  Held<MetricGroup>::construct(
      given[0], std::make_shared<MetricGroup>(std::move(members), placement), objects,
      py::module_::import("devmetrics._custom.grouping").attr("script_for")(objects));
  return py::none();
}

py::object clone_group(Given given) {
  const Held<MetricGroup>& held = Held<MetricGroup>::of(given[0]);
  auto copy = without_gil([&] { return std::make_shared<MetricGroup>(held.value->clone()); });
  const py::dict objects;
  std::map<const Metric*, py::object> made;  // a metric may be listed twice
  for (const auto& [name, metric] : copy->members()) {
    const py::object original = py::handle(held.keeps)[name.c_str()];
    py::object& object = made[metric.get()];
    if (!object) object = Held<Metric>::like(original, metric, Held<Metric>::of(original).keeps);
    objects[name.c_str()] = object;
  }
  return Held<MetricGroup>::like(given[0], std::move(copy), objects);
}

/// In the order of the members.
template <class Convert>
py::dict by_name(const MetricGroup& group, const MetricGroup::Values& values, Convert convert) {
  py::dict dict;
  for (const auto& [name, metric] : group.members())
    dict[name.c_str()] = convert(*metric, values.at(name));
  return dict;
}

}  // namespace

void bind_group(py::module_& module) {
  Held<MetricGroup>::bind(
      module, "devmetrics._native.MetricGroup",
      R"(Several metrics that receive the same batches. The value is a dict by name.

A batch moves to a device at most once, and members that need the same intermediate result share one
pass over it. Either all members count a batch or none does. They are reduced over ranks together.)");
  const py::handle type = Held<MetricGroup>::type;
  bind_methods<MetricGroup>([](const MetricGroup& self, const MetricGroup::Values& values) {
    return by_name(self, values, value_to_python);
  });
  def(type, "__init__(self, metrics, *, device='cpu', arbiter=None)",
      "`metrics` is a dict of metrics by name. `device` is where inputs from the host are scored.",
      construct_group);
  def(type, "clone(self)", "An independent copy with the same options and data.", clone_group);
  def(type, "compute_tensor(self)", "Each member's compute_tensor(), by name.",
      [](Given given) -> py::object {
        if (const py::handle script = script_in<MetricGroup>(given))
          return script.attr("compute_tensor")(given[0]);
        const auto& self = self_in<MetricGroup>(given);
        return by_name(
            self, without_gil([&] { return self.compute_tensor(); }),
            [](const Metric& /*metric*/, const at::Tensor& value) { return to_python(value); });
      });
  def_property(type, "metrics", "The members, by name.", [](Given given) {
    return py::handle(Held<MetricGroup>::of(given[0]).keeps).attr("copy")();
  });
}

}  // namespace devmetrics::python
