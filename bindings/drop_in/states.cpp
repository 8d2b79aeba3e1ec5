#include "drop_in/states.h"

#include <ATen/EmptyTensor.h>
#include <ATen/ExpandUtils.h>

#include <cstring>

#include "devmetrics/drop_in.h"
#include "parts.h"

namespace devmetrics::python {
namespace drop_in {
namespace {

namespace core = detail::drop_in;

py::handle entry(py::handle states, py::handle name) {
  return PyDict_GetItem(states.ptr(), name.ptr());
}

bool is_dense_on_host(const at::Tensor& tensor) {
  return core::is_on_host(tensor) && tensor.is_contiguous() && !tensor.requires_grad();
}

at::Tensor copy_of(const at::Tensor& tensor) {
  if (!is_dense_on_host(tensor)) return tensor.detach().clone();
  at::Tensor copy = at::detail::empty_cpu(tensor.sizes(), tensor.scalar_type());
  std::memcpy(copy.mutable_data_ptr(), tensor.const_data_ptr(), tensor.nbytes());
  return copy;
}

/// Gives the dict of a metric the states of one that has seen nothing.
void clear_states(const py::dict& states, const py::dict& defaults, bool keeps_shapes) {
  for (const auto [name, value] : defaults) {
    if (!is_tensor(value)) {
      states[name] = py::list();
      continue;
    }
    const at::Tensor& first = unpack_tensor(value);
    const at::Tensor* now = plain_tensor(entry(states, name));
    // With the shape that it has grown to, a state can be added to in place.
    const bool has_grown = keeps_shapes && now != nullptr && now->numel() > first.numel() &&
                           at::is_expandable_to(first.sizes(), now->sizes());
    states[name] = copy_of(has_grown ? first.expand(now->sizes()) : first);
  }
}

/// Replaces each state by a copy, since the members of a MetricCollection may share theirs.
void unshare_states(const py::dict& states, const py::dict& defaults) {
  for (const auto [name, unused] : defaults) {
    const py::handle value = entry(states, name);
    states[name] = is_tensor(value)
                       ? to_python(copy_of(unpack_tensor(value)))
                       : py::reinterpret_steal<py::object>(PySequence_List(value.ptr()));
  }
}

/// A result as torchmetrics gives it: a tensor of its own, with no dimensions if it has one value.
at::Tensor finished(const at::Tensor& value, const py::handle& dtype, bool is_own) {
  const std::optional<at::ScalarType> wanted =
      value.scalar_type() == at::kDouble ? as_dtype(dtype) : std::nullopt;
  if (wanted == at::kFloat && value.numel() == 1 && is_dense_on_host(value)) {
    at::Tensor single = at::detail::empty_cpu({}, at::kFloat);
    *single.mutable_data_ptr<float>() = static_cast<float>(*value.const_data_ptr<double>());
    return single;
  }
  const at::Tensor shaped = value.numel() == 1 && value.dim() > 0 ? value.squeeze() : value;
  return shaped.to(wanted.value_or(value.scalar_type()), false, /*copy=*/!is_own);
}

}  // namespace

const at::Tensor* plain_tensor(py::handle object) {
  return object && !is_tensor_subclass(object) ? &unpack_tensor(object) : nullptr;
}

template <class T>
T* memory_of(py::handle states, py::handle name, int64_t count) {
  const at::Tensor* state = plain_tensor(entry(states, name));
  const bool fits = state != nullptr && state->scalar_type() == c10::CppTypeToScalarType<T>() &&
                    state->numel() == count && is_dense_on_host(*state);
  return fits ? static_cast<T*>(state->mutable_data_ptr()) : nullptr;
}

template double* memory_of(py::handle, py::handle, int64_t);
template int64_t* memory_of(py::handle, py::handle, int64_t);

void add_to(py::handle states, py::handle name, double amount) {
  if (auto* total = memory_of<double>(states, name, 1)) {
    *total += amount;
  } else if (auto* count = memory_of<int64_t>(states, name, 1)) {
    *count += static_cast<int64_t>(amount);
  } else {
    const at::Tensor& state = unpack_tensor(entry(states, name));
    states[name] = state.add(state.is_floating_point() ? at::Scalar(amount)
                                                       : at::Scalar(static_cast<int64_t>(amount)));
  }
}

void add_to(py::handle states, py::handle name, py::handle amount) {
  const py::object state = states[name];
  if (PyList_Check(state.ptr())) return py::reinterpret_borrow<py::list>(state).append(amount);
  if (!is_tensor(amount)) return add_to(states, name, amount.cast<double>());
  const at::Tensor& total = unpack_tensor(state);
  states[name] = total.add(unpack_tensor(amount).to(total.scalar_type()));
}

py::str interned(const char* name) {
  return py::reinterpret_steal<py::str>(PyUnicode_InternFromString(name));
}

void bind_states(py::module_& module) {
  module.def("clear_states", clear_states);
  module.def("unshare_states", unshare_states);
  module.def("finished", finished);
  module.def("add", [](const py::list& into, const py::kwargs& amounts) {
    for (const py::handle states : into) {
      for (const auto [name, amount] : amounts) add_to(states, name, amount);
    }
    return true;
  });
  module.def("are_readable", [](const py::list& into, const py::args& inputs) {
    static const py::handle device_name = interned("_device").release();
    const std::optional<c10::Device> home = as_device(entry(into[0], device_name));
    return std::all_of(inputs.begin(), inputs.end(), [&](py::handle input) {
      const at::Tensor* tensor = plain_tensor(input);
      return tensor != nullptr && tensor->device() == home &&
             (tensor->is_cpu() ? core::is_on_host(*tensor) : core::is_readable(*tensor));
    });
  });
}

}  // namespace drop_in

void bind_drop_in(py::module_& module) {
  py::module_ own = module.def_submodule("_drop_in");
  drop_in::bind_states(own);
  drop_in::bind_classes(own);
  drop_in::bind_numbers(own);
}

}  // namespace devmetrics::python
