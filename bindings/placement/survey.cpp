#include "placement/survey.h"

#include <algorithm>

#include "devmetrics/nest.h"

namespace devmetrics::python {
namespace {

/// Of those inside objects other than modules, which may lead to a whole data set.
constexpr int64_t kMostSurveyed = 10'000;

PyTypeObject* type_of_modules() {
  static PyObject* const type =
      py::object(py::module_::import("torch.nn").attr("Module")).release().ptr();
  return reinterpret_cast<PyTypeObject*>(type);
}

py::object attributes_of(PyObject* object) {
  if (Py_TYPE(object)->tp_dictoffset == 0) return {};
  auto dict = py::reinterpret_steal<py::object>(PyObject_GenericGetDict(object, nullptr));
  if (!dict) throw py::error_already_set();
  return dict;
}

bool has_slots(const PyTypeObject* type) {
  for (; (type->tp_flags & Py_TPFLAGS_HEAPTYPE) != 0; type = type->tp_base) {
    if (type->ob_base.ob_size > 0) return true;
  }
  return false;
}

bool is_code(PyObject* object) {
  return PyType_Check(object) || PyFunction_Check(object) || PyMethod_Check(object) ||
         PyCFunction_Check(object) || PyModule_Check(object);
}

}  // namespace

Survey::Survey(const detail::Target& target)
    : target_(target), module_type_(type_of_modules()), objects_left_(kMostSurveyed) {}

bool Survey::settled(PyObject* object, Inside inside, int depth) {
  if (is_plain_value(object)) return true;
  if (PyDict_CheckExact(object) || PyODict_CheckExact(object)) {
    if (PyDict_GET_SIZE(object) == 0) return true;  // as most of a module's are
  } else if (PySet_CheckExact(object)) {
    if (PySet_GET_SIZE(object) == 0) return true;
  } else if (is_tensor(object)) {
    const at::Tensor& tensor = unpack_tensor(object);
    ++tensors_;
    const bool has_gradient = inside == Inside::kModule && tensor.requires_grad() &&
                              tensor.is_leaf() && tensor.grad().defined();
    return !target_.copies(tensor) && !(has_gradient && target_.copies(tensor.grad()));
  }
  if (depth >= detail::kDeepestNest || (inside == Inside::kObject && --objects_left_ < 0))
    return false;
  const bool is_flat_tuple =
      PyTuple_CheckExact(object) &&
      std::all_of(PySequence_Fast_ITEMS(object),
                  PySequence_Fast_ITEMS(object) + PyTuple_GET_SIZE(object), is_plain_value);
  if (is_flat_tuple) return true;
  if (Py_REFCNT(object) == 1 || depth == 0) return contents_settled(object, inside, depth + 1);
  const auto [entry, is_new] = shared_.try_emplace(object);
  std::optional<bool>& known = entry->second;
  // Objects often point back to their owners, but a nest that contains itself is an error.
  if (!is_new) return known.value_or(inside != Inside::kNest);
  return *(known = contents_settled(object, inside, depth + 1));
}

bool Survey::values_settled(PyObject* dict, Inside inside, int depth) {
  PyObject* value = nullptr;
  for (Py_ssize_t next = 0; PyDict_Next(dict, &next, nullptr, &value) != 0;) {
    if (!settled(value, inside, depth)) return false;
  }
  return true;
}

bool Survey::contents_settled(PyObject* object, Inside inside, int depth) {
  const bool is_sequence = PyList_Check(object) || PyTuple_Check(object);
  for (Py_ssize_t i = 0; is_sequence && i < PySequence_Fast_GET_SIZE(object); ++i) {
    if (!settled(PySequence_Fast_ITEMS(object)[i], inside, depth)) return false;
  }
  if (PyDict_Check(object) && !values_settled(object, inside, depth)) return false;
  if (PyList_CheckExact(object) || PyTuple_CheckExact(object) || PyDict_CheckExact(object))
    return true;

  if (PyObject_TypeCheck(object, module_type_) != 0)
    return values_settled(attributes_of(object).ptr(), Inside::kModule, depth);
  if (const std::optional<c10::Device> noted = as_device(object))
    return inside == Inside::kNest || target_.device.value_or(*noted) == *noted;
  if (const std::optional<at::ScalarType> noted = as_dtype(object))
    return inside == Inside::kNest || target_.dtype.value_or(*noted) == *noted;
  if (is_code(object)) return inside != Inside::kNest;
  if (has_slots(Py_TYPE(object))) return false;
  const bool is_container = is_sequence || PyDict_Check(object);
  const py::object attributes = attributes_of(object);
  if (!attributes) return is_container;
  const int64_t before = tensors_;
  // An object that shows no tensor may still have some, in a way that only its own methods know.
  return values_settled(attributes.ptr(), Inside::kObject, depth) &&
         (is_container || inside != Inside::kNest || tensors_ > before);
}

py::tuple Survey::slots_of(py::handle root) {
  const py::list modules;
  const py::list slots;
  add_slots(root, modules, slots);
  return py::make_tuple(modules, slots);
}

void Survey::add_slots(py::handle module, const py::list& modules, const py::list& slots) {
  // What leads back to a module is settled, since the module's own slots are listed.
  if (!shared_.insert_or_assign(module.ptr(), true).second && modules.contains(module)) return;
  py::list(modules).append(module);
  const py::dict attributes = attributes_of(module.ptr());
  const py::object children = attributes["_modules"];
  if (!PyDict_Check(children.ptr())) return;  // TorchScript
  const py::dict parameters = attributes["_parameters"];
  const py::dict buffers = attributes["_buffers"];
  for (const py::dict& table : {parameters, buffers, attributes}) {
    for (const auto& [name, value] : table) {
      if (value.is(parameters) || value.is(buffers) || value.is(children)) continue;
      if (!settled(value.ptr(), Inside::kModule, 1))
        py::list(slots).append(py::make_tuple(module, table, name, value));
    }
  }
  for (const auto& [name, child] : py::dict(children)) {
    if (!child.is_none()) add_slots(child, modules, slots);
  }
}

}  // namespace devmetrics::python
