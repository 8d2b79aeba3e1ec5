#pragma once

#include "common/convert.h"

// A torchmetrics metric keeps its states as entries of its `__dict__`. A reader is called as
// `reader(into, *batch)`, and adds the batch to each of the dicts in `into`. It returns False,
// having changed nothing, for a batch that it leaves to torchmetrics.
namespace devmetrics::python::drop_in {

/// Null unless it is a plain tensor or a parameter.
const at::Tensor* plain_tensor(py::handle object);

/// A state's own memory, if that is on the host and holds `count` dense values of type T. Else
/// null.
template <class T>
T* memory_of(py::handle states, py::handle name, int64_t count);

/// Appends to a list, or else adds. Only a number is added in place.
void add_to(py::handle states, py::handle name, py::handle amount);
void add_to(py::handle states, py::handle name, double amount);

py::str interned(const char* name);

/// Without the GIL if the input is large enough for that to matter.
template <class Work>
auto sized_for(const at::Tensor& input, Work work) {
  std::optional<py::gil_scoped_release> release;
  if (input.numel() > 1 << 15) release.emplace();
  return work();
}

void bind_states(py::module_& module);
void bind_classes(py::module_& module);
void bind_numbers(py::module_& module);

}  // namespace devmetrics::python::drop_in

/// An undefined tensor becomes None.
template <>
struct pybind11::detail::type_caster<at::Tensor> {
  PYBIND11_TYPE_CASTER(at::Tensor, const_name("torch.Tensor"));

  bool load(handle source, bool /*convert*/) {
    if (!devmetrics::python::is_tensor(source)) return false;
    value = devmetrics::python::unpack_tensor(source);
    return true;
  }

  static handle cast(const at::Tensor& tensor, return_value_policy /*policy*/, handle /*parent*/) {
    return devmetrics::python::to_python(tensor).release();
  }
};
