#include "metrics/held.h"

#include <structmember.h>

#include <array>

#include "devmetrics/metric_group.h"
#include "metrics/tokens.h"

namespace devmetrics::python {

template <class T>
void Held<T>::bind(py::module_& module, const char* full_name, const char* doc) {
  const newfunc allocate = [](PyTypeObject* kind, PyObject* /*args*/, PyObject* /*kwargs*/) {
    PyObject* object = kind->tp_alloc(kind, 0);
    if (object != nullptr) std::construct_at(&reinterpret_cast<Held*>(object)->value);
    return object;
  };
  const destructor free = [](PyObject* object) {
    auto* held = reinterpret_cast<Held*>(object);
    PyTypeObject* kind = Py_TYPE(object);
    PyObject_GC_UnTrack(object);
    if (held->token != nullptr) forget_token(held->serial);
    if (held->weak_references != nullptr) PyObject_ClearWeakRefs(object);
    std::destroy_at(&held->value);
    Py_XDECREF(held->keeps);
    Py_XDECREF(held->script);
    Py_XDECREF(held->token);
    kind->tp_free(object);
    Py_DECREF(kind);
  };
  // There is nothing to clear: `keeps` and `script` never change, so a cycle also runs through
  // something that does.
  const traverseproc traverse = [](PyObject* object, visitproc visit, void* arg) {
    Py_VISIT(reinterpret_cast<Held*>(object)->keeps);
    Py_VISIT(reinterpret_cast<Held*>(object)->script);
    Py_VISIT(Py_TYPE(object));
    return 0;
  };
  // Members and not properties, since torch.compile can read those.
  static_assert(std::is_standard_layout_v<Held>);
  static std::array<PyMemberDef, 4> members{
      {{"__weaklistoffset__", T_PYSSIZET, sizeof(PyObject), READONLY, nullptr},
       {"_script", T_OBJECT, offsetof(Held, script), READONLY, nullptr},
       {"_token", T_OBJECT_EX, offsetof(Held, token), READONLY, nullptr},
       {}}};
  std::array<PyType_Slot, 6> slots{
      {{Py_tp_new, reinterpret_cast<void*>(allocate)},
       {Py_tp_dealloc, reinterpret_cast<void*>(free)},
       {Py_tp_traverse, reinterpret_cast<void*>(traverse)},
       {Py_tp_members, members.data()},
       {Py_tp_doc, const_cast<char*>(doc)},  // NOLINT(*-const-cast): it is copied
       {}}};
  PyType_Spec spec{full_name, sizeof(Held), 0,
                   Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE | Py_TPFLAGS_HAVE_GC, slots.data()};
  type = PyType_FromSpec(&spec);
  if (!type) throw py::error_already_set();
  module.attr(type.attr("__name__")) = type;
}

template <class T>
Held<T>& Held<T>::of(py::handle object) {
  if (!is_instance(object)) throw_type_error({"devmetrics", "self"}, "a metric or a group", object);
  Held& held = *reinterpret_cast<Held*>(object.ptr());
  TORCH_CHECK_TYPE(held.value != nullptr, Py_TYPE(object.ptr())->tp_name,
                   ": it has not been constructed; call super().__init__() in its __init__");
  return held;
}

template <class T>
void Held<T>::construct(py::handle object, std::shared_ptr<T> value, py::handle keeps,
                        py::handle script) {
  if (!is_instance(object)) throw_type_error({"__init__", "self"}, "a metric or a group", object);
  Held& held = *reinterpret_cast<Held*>(object.ptr());
  if (held.value != nullptr) return;
  held.token = make_token(object, held.serial).release().ptr();
  held.keeps = keeps.inc_ref().ptr();
  held.script = script.is_none() ? nullptr : script.inc_ref().ptr();
  held.value = std::move(value);
}

template <class T>
py::object Held<T>::like(py::handle object, std::shared_ptr<T> value, py::handle keeps) {
  py::object made = type.attr("__new__")(py::type::handle_of(object));
  construct(made, std::move(value), keeps, of(object).script);
  if (py::hasattr(object, "__dict__"))
    py::module_::import("devmetrics._copying").attr("copy_attributes")(object, made);
  return made;
}

template struct Held<Metric>;
template struct Held<MetricGroup>;

}  // namespace devmetrics::python
