#pragma once

#include <unordered_map>

#include "common/convert.h"
#include "devmetrics/target.h"

namespace devmetrics::python {

inline bool is_plain_value(PyObject* object) {
  return object == Py_None || PyLong_Check(object) || PyUnicode_Check(object) ||
         PyFloat_CheckExact(object) || PyBytes_Check(object);
}

/// Finds out, quickly and without running any Python code, that a move has nothing to do.
class Survey {
 public:
  explicit Survey(const detail::Target& target);

  /// False does not prove that something has to move.
  bool is_settled(py::handle root) { return settled(root.ptr(), Inside::kNest, 0); }

  /// The tensors that it has found in place.
  int64_t tensors() const { return tensors_; }

  /// A module and all those inside it; and the module, table, name and value of each of their
  /// parameters, buffers and attributes that is not settled.
  py::tuple slots_of(py::handle root);

 private:
  enum class Inside : uint8_t { kNest, kObject, kModule };

  bool settled(PyObject* object, Inside inside, int depth);
  bool contents_settled(PyObject* object, Inside inside, int depth);
  bool values_settled(PyObject* dict, Inside inside, int depth);
  void add_slots(py::handle module, const py::list& modules, const py::list& slots);

  const detail::Target& target_;
  PyTypeObject* module_type_;
  std::unordered_map<PyObject*, std::optional<bool>> shared_;  // unset while it is being visited
  int64_t tensors_ = 0;
  int64_t objects_left_;
};

}  // namespace devmetrics::python
