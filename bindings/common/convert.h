#pragma once

#include <ATen/core/Tensor.h>
#include <pybind11/pybind11.h>

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "devmetrics/options.h"

// Arguments are converted by hand, not by pybind11's casters, so that an error names the argument.
namespace devmetrics::python {

namespace py = pybind11;

/// An argument, for messages.
struct Argument {
  std::string_view function;
  std::string_view name;
};

[[noreturn]] void throw_type_error(Argument argument, std::string_view wanted, py::handle got);

// In torch_objects.cpp, the one file with torch's slow Python headers.
bool is_tensor(py::handle object);
const at::Tensor& unpack_tensor(py::handle tensor);
py::object to_python(const at::Tensor& tensor);
py::object to_python(c10::Device device);
py::object to_python(at::ScalarType dtype);
/// Whether it is of a class other than Tensor and Parameter.
bool is_tensor_subclass(py::handle tensor);
bool is_parameter(py::handle tensor);
std::optional<c10::Device> as_device(py::handle object);
std::optional<at::ScalarType> as_dtype(py::handle object);
void read(py::handle object, Argument argument, c10::Device& out);
void read(py::handle object, Argument argument, at::ScalarType& out);

c10::Device read_device(py::handle object, Argument argument);

void read(py::handle object, Argument argument, bool& out);
void read(py::handle object, Argument argument, int64_t& out);
void read(py::handle object, Argument argument, double& out);

void read(py::handle object, Argument argument, std::string& out);

/// A string, or an object such as a pathlib.Path.
void read(py::handle object, Argument argument, std::filesystem::path& out);

/// A list, a tuple, or an array with a dimension.
bool is_sequence(py::handle object);

template <class T>
void read(py::handle object, Argument argument, std::vector<T>& out) {
  if (!is_sequence(object)) throw_type_error(argument, "a sequence of numbers", object);
  out.clear();
  for (const py::handle item : object) read(item, argument, out.emplace_back());
}

template <class T>
void read(py::handle object, Argument argument, PerAxis<T>& out) {
  out = {};
  if (object.is_none()) return;
  out.shared = !is_sequence(object);
  out.shared ? read(object, argument, out.values.emplace_back())
             : read(object, argument, out.values);
}

template <class T>
void read(py::handle object, Argument argument, std::optional<T>& out) {
  if (object.is_none()) return out.reset();
  T value{};
  read(object, argument, value);
  out = std::move(value);
}

template <class T>
T read_as(py::handle object, Argument argument) {
  T value{};
  read(object, argument, value);
  return value;
}

/// An object of a class that pybind11 binds. `wanted` names that class.
template <class T>
T& instance_of(py::handle object, Argument argument, std::string_view wanted) {
  if (!py::isinstance<T>(object)) throw_type_error(argument, wanted, object);
  return object.cast<T&>();
}

py::object to_python(const Setting& setting);
py::dict to_python(const Settings& settings);

}  // namespace devmetrics::python
