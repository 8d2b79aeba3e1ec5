#include "placement/nest.h"

#include "devmetrics/nest.h"

namespace devmetrics::python {
namespace {

bool is_plain_value(PyObject* object) {
  return object == Py_None || PyLong_Check(object) || PyFloat_Check(object) ||
         PyUnicode_Check(object) || PyBytes_Check(object);
}

py::object checked(PyObject* object) {
  if (object == nullptr) throw py::error_already_set();
  return py::reinterpret_steal<py::object>(object);
}

}  // namespace

Nest::Nest(py::handle root, const detail::Target* target, Modules modules)
    : root_(root), target_(target), modules_(modules) {
  tree_ = walk(root, 0);
}

std::optional<Nest::Node> Nest::walk(py::handle object, int depth) {
  if (is_tensor(object)) {
    const at::Tensor& tensor = unpack_tensor(object);
    if (target_ != nullptr && !target_->copies(tensor)) {
      ++passed_over_;
      return std::nullopt;
    }
    tensors_.push_back(tensor);
    return Node{py::reinterpret_borrow<py::object>(object)};
  }
  if (is_plain_value(object.ptr())) return std::nullopt;
  TORCH_CHECK_VALUE(depth < detail::kDeepestNest, "the nest is more than ", detail::kDeepestNest,
                    " containers deep, or contains itself");

  // The items are a list of our own, since Python code that runs later could change the original.
  Node node{py::reinterpret_borrow<py::object>(object)};
  if (PyList_CheckExact(object.ptr()) || PyTuple_CheckExact(object.ptr())) {
    node.items = checked(PySequence_List(object.ptr()));
  } else if (PyDict_CheckExact(object.ptr())) {
    node.items = checked(PyDict_Values(object.ptr()));
  } else {
    if (!open_) open_ = py::module_::import("devmetrics._nests").attr("open_container");
    const py::object opened = open_(object);
    if (opened.is_none()) return std::nullopt;
    const bool is_module = opened.attr("is_module").cast<bool>();
    if (is_module && modules_ == Modules::kPassOver) return std::nullopt;
    node.items = checked(PySequence_List(opened.attr("items").ptr()));
    node.rebuild = opened.attr("rebuild");
    has_module_ = has_module_ || is_module;
  }
  for (Py_ssize_t i = 0; i < PyList_GET_SIZE(node.items.ptr()); ++i) {
    if (std::optional<Node> branch = walk(PyList_GET_ITEM(node.items.ptr(), i), depth + 1)) {
      node.branches.emplace_back(i, std::move(*branch));
    }
  }
  if (node.branches.empty()) return std::nullopt;
  return node;
}

py::object Nest::rebuilt() {
  size_t next = 0;
  return tree_ ? rebuilt(*tree_, next) : py::reinterpret_borrow<py::object>(root_);
}

py::object Nest::rebuilt(const Node& node, size_t& next) {
  if (!node.items) return to_python(tensors_[next++]);
  py::list items = node.items;
  bool changed = false;
  for (const auto& [index, branch] : node.branches) {
    const py::object item = rebuilt(branch, next);
    changed = changed || !item.is(branch.object);
    items[index] = item;
  }
  if (!changed) return node.object;
  if (node.rebuild) return node.rebuild(items);
  if (PyList_CheckExact(node.object.ptr())) return items;
  if (PyTuple_CheckExact(node.object.ptr())) return py::tuple(items);
  py::dict dict;
  size_t index = 0;
  for (const py::handle key : py::list(node.object)) dict[key] = items[index++];
  return dict;
}

}  // namespace devmetrics::python
