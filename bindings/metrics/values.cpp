#include "metrics/values.h"

#include "devmetrics/definition.h"
#include "devmetrics/report.h"

namespace devmetrics::python {
namespace {

using Value = detail::Definition::Value;

Value kind_of_value(const Metric& metric) {
  const detail::Definition* definition = detail::definition_of(metric);
  return definition == nullptr ? Value::kTensor : definition->value;
}

py::dict to_dict(const StateDict::Tensors& tensors) {
  py::dict dict;
  for (const auto& [name, tensor] : tensors) dict[name.c_str()] = to_python(tensor);
  return dict;
}

Setting read_setting(py::handle value) {
  if (value.is_none()) return {};
  if (py::isinstance<py::bool_>(value)) return value.cast<bool>();
  if (py::isinstance<py::int_>(value)) return value.cast<int64_t>();
  if (py::isinstance<py::float_>(value)) return value.cast<double>();
  if (py::isinstance<py::str>(value)) return value.cast<std::string>();
  const auto all = [&]<class T>(std::vector<T> values) {
    read(value, {}, values);
    return values;
  };
  const bool has_floats = py::len(value) > 0 && py::isinstance<py::float_>(value[py::int_(0)]);
  return has_floats ? Setting(all(std::vector<double>())) : Setting(all(std::vector<int64_t>()));
}

}  // namespace

Settings read_settings(const py::dict& values) {
  Settings settings;
  for (const auto& [name, value] : values)
    settings.emplace_back(name.cast<std::string>(), read_setting(value));
  return settings;
}

std::optional<Ranks> read_ranks(std::string_view name, py::handle sync, py::handle group) {
  bool syncs = false;
  read(sync, {name, "sync"}, syncs);
  TORCH_CHECK_VALUE(syncs || group.is_none(), name, ": group is of no use without sync=True");
  if (!syncs) return std::nullopt;
  // By name, since torch's ProcessGroup belongs to another copy of pybind11.
  const py::object found = py::module_::import("devmetrics._ranks").attr("group_name")(group);
  return found.is_none() ? Ranks() : Ranks::named(found.cast<std::string>());
}

py::dict to_python(const StateDict& dict) {
  return py::dict(
      py::arg("format") = dict.format, py::arg("metric") = dict.metric,
      py::arg("options") = to_python(dict.options), py::arg("state") = to_dict(dict.state),
      py::arg("shared_state") = to_dict(dict.shared_state), py::arg("checksum") = dict.checksum);
}

StateDict read_state_dict(std::string_view name, const py::object& object) {
  if (!py::hasattr(object, "keys")) throw_type_error({name, "state_dict"}, "a dict", object);
  const py::dict given = object;
  StateDict dict;
  const char* key = "format";
  try {
    dict.format = given[key].cast<int64_t>();
    if (dict.format < 1 || dict.format > StateDict::kFormat)
      return dict;  // whose other keys may be anything
    dict.metric = given[key = "metric"].cast<std::string>();
    dict.checksum = given[key = "checksum"].cast<int64_t>();
    dict.options = read_settings(given[key = "options"]);
    for (const auto& [section, tensors] :
         {std::pair("state", &dict.state), {"shared_state", &dict.shared_state}}) {
      for (const auto& [slot, value] : py::dict(given[key = section])) {
        if (!is_tensor(value)) throw py::type_error();
        (*tensors)[slot.cast<std::string>()] = unpack_tensor(value);
      }
    }
  } catch (const std::exception&) {
    throw py::value_error(c10::str(name,
                                   ": state_dict is damaged, or did not come from state_dict(): '",
                                   key, "' is missing or of the wrong type"));
  }
  return dict;
}

bool gives_dict(const Metric& metric) {
  const Value kind = kind_of_value(metric);
  if (kind == Value::kOfBaseMetric) return gives_dict(*detail::base_metric_of(metric));
  return kind == Value::kReport || kind == Value::kForEachGroup || kind == Value::kEstimate ||
         !metric.value_names().empty();
}

py::object value_to_python(const Metric& metric, const at::Tensor& value) {
  if (kind_of_value(metric) == Value::kOfBaseMetric)
    return value_to_python(*detail::base_metric_of(metric), value);
  if (!gives_dict(metric))
    return value.dim() == 0 ? py::float_(value.item<double>()) : to_python(value);
  if (kind_of_value(metric) == Value::kEstimate) {
    py::list rows;
    for (const at::Tensor& row : value.unbind())
      rows.append(value_to_python(*detail::base_metric_of(metric), row));
    return py::module_::import("devmetrics._estimates").attr("estimate_of")(rows);
  }
  py::dict named;
  const auto next = [&] { return value[std::ssize(named)]; };
  if (kind_of_value(metric) == Value::kForEachGroup) {
    const py::object groups = to_python(metric.settings())["groups"];
    const py::object places = py::module_::import("builtins").attr("range")(value.size(0));
    for (const py::handle group : py::isinstance<py::tuple>(groups) ? groups : places)
      named[group] = value_to_python(*detail::base_metric_of(metric), next());
    return py::module_::import("devmetrics._estimates").attr("gathered")(named);
  }
  for (const std::string& name : metric.value_names()) named[name.c_str()] = next().item<double>();
  if (!named.empty()) return named;
  const metrics::Report report{value};
  py::list names;
  for (int64_t row = 0; row < value.size(0); ++row) names.append(report.row_name(row));
  return py::module_::import("devmetrics._report")
      .attr("Report")(names, to_python(value).attr("tolist")(), c10::str(report));
}

}  // namespace devmetrics::python
