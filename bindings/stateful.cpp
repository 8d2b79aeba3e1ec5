#include "stateful.h"

#include <ATen/ops/empty.h>
#include <ATen/ops/full.h>

#include "devmetrics/metrics/classes.h"
#include "foreign.h"

namespace devmetrics::python {
namespace {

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

at::Tensor read_ids(std::string_view name, const DeviceArbiter& arbiter, py::handle ids) {
  if (has_dlpack(ids)) return read_array(arbiter, ids, {name, "ids"});
  std::vector<int64_t> values;
  read(ids, {name, "each of ids (use an index in place of a name)"}, values);
  at::Tensor tensor = at::empty({std::ssize(values)}, at::kLong);
  std::ranges::copy(values, tensor.mutable_data_ptr<int64_t>());
  return tensor;
}

}  // namespace

UpdateArguments read_update(std::string_view name, const DeviceArbiter& arbiter, bool takes_no_y,
                            py::object y_pred, py::object y, py::handle mask, py::handle ids,
                            py::handle weights) {
  if (!weights.is_none()) {
    TORCH_CHECK_TYPE(takes_no_y && y.is_none(), name,
                     ": weights go with the values of an aggregate such as Average, in place of y");
    y = py::reinterpret_borrow<py::object>(weights);
  }
  if (y.is_none()) {
    const bool is_two = (py::isinstance<py::tuple>(y_pred) || py::isinstance<py::list>(y_pred)) &&
                        py::len(y_pred) == 2;
    // Two numbers must not pass for a value and its weight.
    const bool is_pair = is_two && (!takes_no_y || has_dlpack(y_pred[py::int_(0)]));
    TORCH_CHECK_TYPE(is_pair || takes_no_y, name,
                     ": y is missing; call update(y_pred, y) or update((y_pred, y))");
    if (is_pair) {
      const py::sequence pair = y_pred;
      y_pred = pair[0];
      y = pair[1];
    }
  }
  const auto input = [&](py::handle object, const char* argument) {
    const bool is_number =
        takes_no_y && (PyFloat_Check(object.ptr()) || PyLong_Check(object.ptr()));
    return is_number ? at::full({}, object.cast<double>(), at::kDouble)
                     : read_array(arbiter, object, {name, argument});
  };
  UpdateArguments given{
      input(y_pred, "y_pred"), takes_no_y && y.is_none() ? at::Tensor() : input(y, "y"), {}};
  if (!mask.is_none()) given.options.mask = read_array(arbiter, mask, {name, "mask"});
  if (!ids.is_none()) given.options.ids = read_ids(name, arbiter, ids);
  return given;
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

StateDict read_state_dict(std::string_view metric, const py::object& object) {
  if (!py::hasattr(object, "keys")) throw_type_error({metric, "state_dict"}, "a dict", object);
  const py::dict given = object;
  StateDict dict;
  const char* key = "format";
  try {
    dict.format = given[key].cast<int64_t>();
    if (dict.format != StateDict::kFormat) return dict;  // whose other keys may be anything
    dict.metric = given[key = "metric"].cast<std::string>();
    dict.checksum = given[key = "checksum"].cast<int64_t>();
    for (const auto& [name, value] : py::dict(given[key = "options"])) {
      dict.options.emplace_back(name.cast<std::string>(), read_setting(value));
    }
    for (const auto& [section, tensors] :
         {std::pair("state", &dict.state), {"shared_state", &dict.shared_state}}) {
      for (const auto& [name, value] : py::dict(given[key = section])) {
        if (!is_tensor(value)) throw py::type_error();
        (*tensors)[name.cast<std::string>()] = unpack_tensor(value);
      }
    }
  } catch (const std::exception&) {
    throw py::value_error(c10::str(metric,
                                   ": state_dict is damaged, or did not come from state_dict(): '",
                                   key, "' is missing or of the wrong type"));
  }
  return dict;
}

py::object value_to_python(const Metric& metric, const at::Tensor& value) {
  if (dynamic_cast<const metrics::ClassificationReport*>(&metric) == nullptr) {
    return value.dim() == 0 ? py::float_(value.item<double>()) : to_python(value);
  }
  const metrics::Report report{value};
  py::list names;
  for (int64_t row = 0; row < value.size(0); ++row) names.append(report.row_name(row));
  return py::module_::import("devmetrics._report")
      .attr("Report")(names, to_python(value).attr("tolist")(), c10::str(report));
}

}  // namespace devmetrics::python
