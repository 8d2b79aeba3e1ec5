#pragma once

#include <memory>

#include "common/convert.h"

namespace devmetrics::python {

/// The Python object of a Metric or of a MetricGroup. The C++ side owns no Python object, since the
/// garbage collector could not see it there: it borrows from `keeps`.
template <class T>
struct Held {
  PyObject head;
  PyObject* weak_references;
  PyObject* keeps;  ///< A metric's feature extractor, a group's dict of members, or null.
  /// From devmetrics._custom, if update or compute has to run a user's code; or else null.
  PyObject* script;
  PyObject* token;  ///< See tokens.h.
  int64_t serial;
  std::shared_ptr<T> value;

  static inline py::handle type;

  /// Makes `type`, and adds it to the module.
  static void bind(py::module_& module, const char* full_name, const char* doc);

  static bool is_instance(py::handle object) {
    return PyObject_TypeCheck(object.ptr(), reinterpret_cast<PyTypeObject*>(type.ptr())) != 0;
  }

  /// Throws unless it is one, and has been constructed.
  static Held& of(py::handle object);

  /// Gives an object its value. As with any of Python's own types that cannot change, a second
  /// __init__ does nothing.
  static void construct(py::handle object, std::shared_ptr<T> value, py::handle keeps,
                        py::handle script = {});

  /// A new object of the same class and with copies of the attributes, around another value.
  static py::object like(py::handle object, std::shared_ptr<T> value, py::handle keeps);
};

}  // namespace devmetrics::python
