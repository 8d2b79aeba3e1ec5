#include "common/convert.h"

namespace devmetrics::python {

void throw_type_error(Argument argument, std::string_view wanted, py::handle got) {
  throw py::type_error(c10::str(argument.function, ": ", argument.name, " must be ", wanted,
                                ", but is of type ", Py_TYPE(got.ptr())->tp_name));
}

c10::Device read_device(py::handle object, Argument argument) {
  c10::Device device = c10::kCPU;
  read(object, argument, device);
  return device;
}

void read(py::handle object, Argument argument, bool& out) {
  py::detail::make_caster<bool> strict;  // takes NumPy's too
  if (!strict.load(object, /*convert=*/false)) throw_type_error(argument, "True or False", object);
  out = strict;
}

void read(py::handle object, Argument argument, int64_t& out) {
  if (PyBool_Check(object.ptr()) || PyIndex_Check(object.ptr()) == 0) {
    throw_type_error(argument, "an integer", object);
  }
  // One too large is clamped, and then refused by the option's own check.
  out = PyNumber_AsSsize_t(object.ptr(), nullptr);
  if (PyErr_Occurred() == nullptr) return;
  PyErr_Clear();
  throw_type_error(argument, "an integer", object);
}

void read(py::handle object, Argument argument, double& out) {
  out = PyFloat_AsDouble(object.ptr());
  if (PyErr_Occurred() == nullptr && !PyBool_Check(object.ptr())) return;
  PyErr_Clear();
  throw_type_error(argument, "a number", object);
}

void read(py::handle object, Argument argument, std::string& out) {
  if (!py::isinstance<py::str>(object)) throw_type_error(argument, "a string", object);
  out = object.cast<std::string>();
}

void read(py::handle object, Argument argument, std::filesystem::path& out) {
  if (!py::isinstance<py::str>(object) && !py::isinstance<py::bytes>(object) &&
      !py::hasattr(object, "__fspath__"))
    throw_type_error(argument, "a string or a path", object);
  const auto bytes = py::module_::import("os").attr("fsencode")(object).cast<std::string>();
  TORCH_CHECK_VALUE(bytes.find('\0') == std::string::npos, argument.function, ": ", argument.name,
                    " has a null character in it, which no file's name has");
  out = bytes;
}

bool is_sequence(py::handle object) {
  if (py::isinstance<py::str>(object) || py::isinstance<py::dict>(object)) return false;
  const bool has_length = PyObject_Size(object.ptr()) >= 0;
  PyErr_Clear();
  return has_length && py::isinstance<py::iterable>(object);
}

py::object to_python(const Setting& setting) {
  const auto convert = []<class T>(const T& value) -> py::object {
    if constexpr (std::is_same_v<T, std::monostate>) {
      return py::none();
    } else if constexpr (std::is_scalar_v<T> || std::is_same_v<T, std::string>) {
      return py::cast(value);
    } else {
      py::list items;
      for (const auto item : value) items.append(item);
      return py::tuple(items);
    }
  };
  return std::visit(convert, setting);
}

py::dict to_python(const Settings& settings) {
  py::dict dict;
  for (const auto& [name, value] : settings) dict[name.c_str()] = to_python(value);
  return dict;
}

}  // namespace devmetrics::python
