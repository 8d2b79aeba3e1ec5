#include <ATen/DeviceAccelerator.h>
#include <torch/csrc/Device.h>
#include <torch/csrc/Dtype.h>
#include <torch/csrc/DynamicTypes.h>
#include <torch/csrc/autograd/python_variable.h>
#include <torch/csrc/utils/device_lazy_init.h>

#include "common/convert.h"
#include "devmetrics/arbiter.h"

namespace devmetrics::python {
namespace {

py::object steal(PyObject* object) {
  if (object == nullptr) throw py::error_already_set();
  return py::reinterpret_steal<py::object>(object);
}

c10::Device parse_device(py::handle object, Argument argument) {
  if (THPDevice_Check(object.ptr())) return reinterpret_cast<THPDevice*>(object.ptr())->device;
  const bool is_index = PyLong_Check(object.ptr()) && !PyBool_Check(object.ptr());
  if (!is_index && !py::isinstance<py::str>(object)) {
    throw_type_error(argument, "a torch.device, a string or an accelerator's index", object);
  }
  const auto name = py::str(object).cast<std::string>();
  try {
    if (!is_index && !name.ends_with(":-1")) return {name};
    // torch parses no index -1, though it is what "cuda" means.
    if (!is_index) return c10::Device(name.substr(0, name.size() - 3)).type();
    const c10::DeviceType type = at::getAccelerator().value_or(c10::kCUDA);
    return name == "-1" ? type : c10::Device(c10::DeviceTypeName(type, true) + ":" + name);
  } catch (const c10::Error& error) {
    throw py::value_error(c10::str(argument.function, ": ", argument.name, " '", name,
                                   "' is not a device. ", error.what_without_backtrace()));
  }
}

}  // namespace

bool is_tensor(py::handle object) {
  // Not THPVariable_Check, whose isinstance() is slow to say no.
  return PyObject_TypeCheck(object.ptr(), reinterpret_cast<PyTypeObject*>(THPVariableClass)) != 0;
}

const at::Tensor& unpack_tensor(py::handle tensor) { return THPVariable_Unpack(tensor.ptr()); }

py::object to_python(const at::Tensor& tensor) { return steal(THPVariable_Wrap(tensor)); }

py::object to_python(c10::Device device) { return steal(THPDevice_New(device)); }

py::object to_python(at::ScalarType dtype) {
  return py::reinterpret_borrow<py::object>(reinterpret_cast<PyObject*>(torch::getTHPDtype(dtype)));
}

bool is_tensor_subclass(py::handle tensor) { return !THPVariable_CheckExact(tensor.ptr()); }

bool is_parameter(py::handle tensor) {
  return PyObject_TypeCheck(tensor.ptr(), reinterpret_cast<PyTypeObject*>(ParameterClass)) != 0 ||
         (is_tensor_subclass(tensor) && py::isinstance(tensor, ParameterClass));
}

std::optional<c10::Device> as_device(py::handle object) {
  if (!THPDevice_Check(object.ptr())) return std::nullopt;
  return reinterpret_cast<THPDevice*>(object.ptr())->device;
}

std::optional<at::ScalarType> as_dtype(py::handle object) {
  if (!THPDtype_Check(object.ptr())) return std::nullopt;
  return reinterpret_cast<THPDtype*>(object.ptr())->scalar_type;
}

void read(py::handle object, Argument argument, c10::Device& out) {
  out = parse_device(object, argument);
  if (out.is_cpu()) return;
  // torch.cuda and its like have start-up work in Python; a device that is missing gets our error.
  torch::utils::maybe_initialize_device(at::device(DeviceArbiter::resolve(out)));
}

void read(py::handle object, Argument argument, at::ScalarType& out) {
  if (!THPDtype_Check(object.ptr())) throw_type_error(argument, "a torch.dtype", object);
  out = reinterpret_cast<THPDtype*>(object.ptr())->scalar_type;
}

}  // namespace devmetrics::python
