#pragma once

#include <ATen/core/Tensor.h>

#include <concepts>
#include <functional>
#include <ranges>
#include <span>
#include <tuple>
#include <vector>

#include "devmetrics/export.h"

namespace c10 {
struct IValue;
}

// A nest is a tensor, or any mix of standard containers, pairs, tuples, optionals, IValues and
// torch::data::Examples that holds tensors. Its other values are carried along.
namespace devmetrics::detail {

/// Containers nested deeper are refused, which also catches one that holds itself.
inline constexpr int kDeepestNest = 200;

/// The containers inside an IValue are shared, so this replaces them with new ones.
DEVMETRICS_API void for_each_tensor_in(c10::IValue& value,
                                       const std::function<void(at::Tensor&)>& visit);

template <class Nest, class Visit>
void for_each_tensor(Nest& nest, const Visit& visit) {
  if constexpr (std::same_as<Nest, at::Tensor>) {
    if (nest.defined()) visit(nest);
  } else if constexpr (std::same_as<Nest, c10::IValue>) {
    for_each_tensor_in(nest, visit);
  } else if constexpr (std::is_const_v<Nest> || std::is_scalar_v<Nest>) {
    // A map's key, or a number.
  } else if constexpr (requires { std::tuple_size<Nest>::value; }) {
    std::apply([&](auto&... items) { (for_each_tensor(items, visit), ...); }, nest);
  } else if constexpr (requires { nest.has_value() && (*nest, true); }) {
    if (nest.has_value()) for_each_tensor(*nest, visit);
  } else if constexpr (requires { nest.data = nest.data, nest.target = nest.target; }) {
    for_each_tensor(nest.data, visit);
    for_each_tensor(nest.target, visit);
  } else if constexpr (std::ranges::range<Nest>) {
    if constexpr (!std::is_scalar_v<std::ranges::range_value_t<Nest>>) {
      for (auto& item : nest) for_each_tensor(item, visit);
    }
  }
}

/// Calls `change(span of tensors)` once, and puts what it leaves there back into the nest.
template <class Nest, class Change>
void change_tensors(Nest& nest, Change change) {
  std::vector<at::Tensor> tensors;
  for_each_tensor(nest, [&](const at::Tensor& tensor) { tensors.push_back(tensor); });
  change(std::span(tensors));
  auto next = tensors.begin();
  for_each_tensor(nest, [&](at::Tensor& tensor) { tensor = std::move(*next++); });
}

}  // namespace devmetrics::detail
