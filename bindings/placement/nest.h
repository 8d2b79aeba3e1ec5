#pragma once

#include <c10/core/InferenceMode.h>

#include <deque>
#include <span>
#include <unordered_map>
#include <vector>

#include "common/convert.h"
#include "devmetrics/arbiter.h"

namespace devmetrics::python {

/// The tensors of a Python nest that a move has to touch, and the way back to them. It opens plain
/// lists, tuples and dicts itself, and all else by way of devmetrics/_placement/move.py.
class Nest {
 public:
  /// For kPlace and kPrefetch it takes every tensor, and not only those that miss the target.
  enum class Purpose : uint8_t { kTo, kWillCopy, kPlace, kPrefetch };

  Nest(const DeviceArbiter& arbiter, py::handle root, Purpose purpose,
       const detail::Target& target = {});

  /// For kPlace, each Kernel has an undefined one, and stays a Kernel unless that is set.
  std::span<at::Tensor> tensors() { return tensors_; }
  const std::vector<std::pair<size_t, py::object>>& kernels() const { return kernels_; }

  int64_t passed_over() const { return passed_over_; }
  bool changes() const { return tree_ != nullptr; }

  /// Whether the result will hold something that its maker could still change.
  bool shares_objects() const;

  /// The nest around what `tensors()` now holds. Containers with no change are the same objects.
  py::object rebuilt();

 private:
  struct Node {
    py::object object;
    py::object items{};  // a list; null for a tensor
    size_t tensor = 0;
    py::object rebuild{};       // for all but plain lists, tuples and dicts
    bool always = false;        // it is rebuilt even if no item changes
    bool is_parameter = false;  // a plain one, whose items are its data and its gradient
    bool is_open = false;       // the walk is inside it
    std::vector<std::pair<size_t, Node*>> branches{};
    py::object result{};
  };

  // `is_owned` says that the object belongs to a module or an optimizer.
  Node* walk(py::handle object, bool is_owned, int depth);
  Node* leaf(py::handle object, at::Tensor tensor);
  bool open(Node& node, bool& is_owned, bool is_trainable);
  const py::object& move();
  py::object rebuilt(Node& node);

  const DeviceArbiter& arbiter_;
  py::handle root_;
  Purpose purpose_;
  detail::Target target_;
  std::optional<c10::InferenceMode> trainable_;  // a module's tensors have to stay fit for training
  std::vector<at::Tensor> tensors_;
  std::vector<std::pair<size_t, py::object>> kernels_;
  int64_t passed_over_ = 0;
  py::object move_;
  std::deque<Node> nodes_;
  std::array<std::unordered_map<PyObject*, Node*>, 2> opened_;  // by whether they are owned
  Node* tree_ = nullptr;
};

}  // namespace devmetrics::python
