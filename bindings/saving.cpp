// Metric's state_dict, load_state_dict, save and load.
#include <pybind11/stl/filesystem.h>

#include "call.h"
#include "families.h"
#include "ranks.h"

namespace devmetrics::python {
namespace {

py::dict to_dict(const StateDict::Tensors& tensors) {
  py::dict dict;
  for (const auto& [name, tensor] : tensors) dict[name.c_str()] = to_python(tensor);
  return dict;
}

std::optional<Ranks> read_sync(const Metric& self, py::handle sync, py::handle group) {
  bool syncs = false;
  read(sync, {self.name(), "sync"}, syncs);
  const Ranks ranks = read_ranks(self, sync, group);
  return syncs ? std::optional(ranks) : std::nullopt;
}

py::dict state_dict(const Metric& self, py::handle sync, py::handle group) {
  const std::optional<Ranks> ranks = read_sync(self, sync, group);
  const StateDict dict = without_gil([&] { return self.state_dict(ranks); });
  return py::dict(
      py::arg("format") = dict.format, py::arg("metric") = dict.metric,
      py::arg("options") = to_python(dict.options), py::arg("state") = to_dict(dict.state),
      py::arg("shared_state") = to_dict(dict.shared_state), py::arg("checksum") = dict.checksum);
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

StateDict read_state_dict(const Metric& self, const py::dict& given) {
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
    throw py::value_error(c10::str(self.name(),
                                   ": state_dict is damaged, or did not come from state_dict(): '",
                                   key, "' is missing or of the wrong type"));
  }
  return dict;
}

Metric& load_state_dict(Metric& self, const py::object& given) {
  if (!py::hasattr(given, "keys")) throw_type_error({self.name(), "state_dict"}, "a dict", given);
  StateDict dict = read_state_dict(self, given);
  without_gil([&] { self.load_state_dict(std::move(dict)); });
  return self;
}

void save(const Metric& self, const std::filesystem::path& path, py::handle sync,
          py::handle group) {
  const std::optional<Ranks> ranks = read_sync(self, sync, group);
  without_gil([&] { self.save(path, ranks); });
}

Metric& load(Metric& self, const std::filesystem::path& path) {
  without_gil([&] { self.load(path); });
  return self;
}

}  // namespace

void bind_saving(py::class_<Metric>& metric) {
  constexpr auto kSelf = py::return_value_policy::reference;
  metric
      .def("state_dict", state_dict, py::kw_only(), py::arg("sync") = false,
           py::arg("group") = py::none(),
           R"(A copy of this rank's data, as host tensors and primitives.

With sync=True it is that of all ranks, which must all call it; loaded on any ranks, it counts once.)")
      .def("load_state_dict", load_state_dict, py::arg("state_dict"), kSelf,
           "Replaces the data, once all of it has been checked.")
      .def("save", save, py::arg("path"), py::kw_only(), py::arg("sync") = false,
           py::arg("group") = py::none(), "Writes state_dict() to a file, atomically.")
      .def("load", load, py::arg("path"), kSelf,
           "Replaces the data with a file's. It runs no code from it.")
      .def("__reduce__", [](py::handle self) {
        return py::module_::import("devmetrics._pickling").attr("reduce")(self);
      });
}

}  // namespace devmetrics::python
