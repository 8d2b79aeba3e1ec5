#include "placement/nest.h"

#include <ATen/ops/_has_compatible_shallow_copy_type.h>

#include "placement/survey.h"

namespace devmetrics::python {
namespace {

py::object checked(PyObject* object) {
  if (object == nullptr) throw py::error_already_set();
  return py::reinterpret_steal<py::object>(object);
}

template <class T>
py::object or_none(const std::optional<T>& value) {
  return value ? to_python(*value) : py::none();
}

bool changes_in_place(py::handle object) {
  static PyObject* const kinds =
      py::make_tuple(py::module_::import("torch.nn").attr("Module"),
                     py::module_::import("torch.optim").attr("Optimizer"))
          .release()
          .ptr();
  return py::isinstance(object, kinds);
}

/// The same object with the new data and gradient, so that optimizers see it; a new one only if
/// need be.
py::object refilled(py::object parameter, const py::list& items) {
  const at::Tensor& tensor = unpack_tensor(parameter);
  if (at::_has_compatible_shallow_copy_type(tensor, unpack_tensor(items[0]))) {
    tensor.set_data(unpack_tensor(items[0]));
  } else {
    const py::type type = py::type::of(parameter);
    parameter = type.attr("_make_subclass")(type, items[0], tensor.requires_grad());
  }
  if (!items[1].is_none()) unpack_tensor(parameter).mutable_grad() = unpack_tensor(items[1]);
  return parameter;
}

}  // namespace

Nest::Nest(const DeviceArbiter& arbiter, py::handle root, Purpose purpose,
           const detail::Target& target)
    : arbiter_(arbiter), root_(root), purpose_(purpose), target_(target) {
  tree_ = walk(root, /*is_owned=*/false, 0);
}

const py::object& Nest::move() {
  static constexpr std::array kPurposes{"to", "will_copy", "place", "prefetch"};
  if (!move_) {
    move_ = py::module_::import("devmetrics._placement.move")
                .attr("Move")(arbiter_, kPurposes.at(static_cast<size_t>(purpose_)),
                              or_none(target_.device), or_none(target_.dtype), target_.contiguous);
  }
  return move_;
}

bool Nest::shares_objects() const { return move_ && move_.attr("shares_with_loader").cast<bool>(); }

Nest::Node* Nest::leaf(py::handle object, at::Tensor tensor) {
  tensors_.push_back(std::move(tensor));
  return &nodes_.emplace_back(
      Node{.object = py::reinterpret_borrow<py::object>(object), .tensor = tensors_.size() - 1});
}

Nest::Node* Nest::walk(py::handle object, bool is_owned, int depth) {
  if (is_plain_value(object.ptr())) return nullptr;
  bool is_trainable = false;
  if (is_tensor(object)) {
    const at::Tensor& tensor = unpack_tensor(object);
    is_trainable =
        is_owned && (is_parameter(object) || (tensor.requires_grad() && tensor.is_leaf()));
    const bool has_stray_gradient =
        is_trainable && tensor.grad().defined() && target_.copies(tensor.grad());
    if (purpose_ <= Purpose::kWillCopy && !target_.copies(tensor) && !has_stray_gradient) {
      ++passed_over_;
      return nullptr;
    }
    const bool keeps_own_type =
        !is_tensor_subclass(object) || tensor.unsafeGetTensorImpl()->is_python_dispatch();
    if (!is_trainable && keeps_own_type) return leaf(object, tensor);
  } else if (purpose_ == Purpose::kPlace && py::isinstance<Kernel>(object)) {
    kernels_.emplace_back(tensors_.size(), py::reinterpret_borrow<py::object>(object));
    return leaf(object, {});
  }

  Node*& known = opened_.at(is_owned ? 1 : 0)[object.ptr()];
  const bool is_cycle = known != nullptr && known->is_open;
  if (is_cycle && (is_owned || is_tensor(object))) return nullptr;
  TORCH_CHECK_VALUE(depth < detail::kDeepestNest && !is_cycle, "the argument is nested more than ",
                    detail::kDeepestNest,
                    " containers deep, or contains itself; flatten it, or remove the cycle");
  if (known == nullptr) {
    Node& node = nodes_.emplace_back(Node{py::reinterpret_borrow<py::object>(object)});
    known = &node;
    node.is_open = open(node, is_owned, is_trainable);
    for (Py_ssize_t i = 0; node.is_open && i < PyList_GET_SIZE(node.items.ptr()); ++i) {
      if (Node* branch = walk(PyList_GET_ITEM(node.items.ptr(), i), is_owned, depth + 1))
        node.branches.emplace_back(i, branch);
    }
    node.is_open = false;
  }
  return known->always || !known->branches.empty() ? known : nullptr;
}

// The items are a list of our own, since Python code that runs later could change the original.
bool Nest::open(Node& node, bool& is_owned, bool is_trainable) {
  PyObject* const object = node.object.ptr();
  node.always = purpose_ == Purpose::kPrefetch;  // the loader may fill its containers again
  if (PyList_CheckExact(object) || PyTuple_CheckExact(object)) {
    node.items = checked(PySequence_List(object));
    return true;
  }
  if (PyDict_CheckExact(object)) {
    node.items = checked(PyDict_Values(object));
    return true;
  }
  if (is_trainable && !is_tensor_subclass(object) && py::len(node.object.attr("__dict__")) == 0) {
    const at::Tensor& tensor = unpack_tensor(object);
    node.items =
        py::list(py::make_tuple(to_python(tensor.variable_data()), to_python(tensor.grad())));
    is_owned = false;
    return node.is_parameter = true;
  }
  if (!trainable_ && purpose_ != Purpose::kPlace && c10::InferenceMode::is_enabled() &&
      changes_in_place(object))
    trainable_.emplace(false);
  const py::object opened = is_trainable ? move().attr("open_parameter")(node.object)
                                         : move().attr("open")(node.object, is_owned);
  if (opened.is_none()) return node.always = false;
  const py::tuple parts = opened;
  node.items = checked(PySequence_List(py::object(parts[0]).ptr()));
  node.rebuild = parts[1];
  is_owned = !is_trainable && (is_owned || parts[2].cast<bool>());
  node.always = node.always || parts[3].cast<bool>();
  return true;
}

py::object Nest::rebuilt() {
  py::object result =
      tree_ != nullptr ? rebuilt(*tree_) : py::reinterpret_borrow<py::object>(root_);
  if (move_) move_.attr("finish")(result);
  return result;
}

py::object Nest::rebuilt(Node& node) {
  if (!node.items)
    return tensors_[node.tensor].defined() ? to_python(tensors_[node.tensor]) : node.object;
  if (node.result) return node.result;
  py::list items = node.items;
  bool changed = node.always;
  for (const auto& [index, branch] : node.branches) {
    const py::object item = rebuilt(*branch);
    changed = changed || !item.is(branch->object);
    items[index] = item;
  }
  if (!changed) return node.result = node.object;
  if (node.is_parameter) return node.result = refilled(node.object, items);
  if (node.rebuild) return node.result = node.rebuild(items);
  if (PyList_CheckExact(node.object.ptr())) return node.result = items;
  if (PyTuple_CheckExact(node.object.ptr())) return node.result = py::tuple(items);
  py::dict dict;
  size_t index = 0;
  for (const py::handle key : py::list(node.object)) dict[key] = items[index++];
  return node.result = dict;
}

}  // namespace devmetrics::python
