#pragma once

#include <span>
#include <vector>

#include "common/convert.h"
#include "devmetrics/target.h"

namespace devmetrics::python {

/// The tensors of a Python nest that a move has to touch, and the way back to them.
class Nest {
 public:
  enum class Modules : uint8_t { kOpen, kPassOver };

  /// Without a target it takes every tensor.
  Nest(py::handle root, const detail::Target* target, Modules modules = Modules::kOpen);

  std::span<at::Tensor> tensors() { return tensors_; }
  int64_t passed_over() const { return passed_over_; }
  bool has_module() const { return has_module_; }

  /// The nest around what `tensors()` now holds. Containers with no change are the same objects.
  py::object rebuilt();

 private:
  struct Node {
    py::object object;
    py::object rebuild{};  // from devmetrics._nests, for all but plain lists, tuples and dicts
    py::object items{};    // a list; null for a tensor
    std::vector<std::pair<size_t, Node>> branches{};
  };

  std::optional<Node> walk(py::handle object, int depth);
  py::object rebuilt(const Node& node, size_t& next);

  py::handle root_;
  const detail::Target* target_;
  Modules modules_;
  std::vector<at::Tensor> tensors_;
  int64_t passed_over_ = 0;
  bool has_module_ = false;
  py::object open_;
  std::optional<Node> tree_;
};

}  // namespace devmetrics::python
