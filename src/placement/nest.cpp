#include "devmetrics/nest.h"

#include <ATen/core/ivalue.h>
#include <ATen/core/jit_type.h>

namespace devmetrics::detail {
namespace {

c10::IValue visited(const c10::IValue& value, const std::function<void(at::Tensor&)>& visit,
                    int depth) {
  TORCH_CHECK_VALUE(depth <= kDeepestNest, "the argument is nested more than ", kDeepestNest,
                    " containers deep, or contains itself; flatten it, or remove the cycle");
  if (value.isTensor()) {
    at::Tensor tensor = value.toTensor();
    if (tensor.defined()) visit(tensor);
    return tensor;
  }
  if (value.isList()) {
    const c10::impl::GenericList list = value.toList().copy();
    for (size_t i = 0; i < list.size(); ++i) list.set(i, visited(list.get(i), visit, depth + 1));
    return list;
  }
  if (value.isGenericDict()) {
    const c10::impl::GenericDict dict = value.toGenericDict().copy();
    for (const auto& entry : dict) entry.setValue(visited(entry.value(), visit, depth + 1));
    return dict;
  }
  if (!value.isTuple()) return value;
  std::vector<c10::IValue> items = value.toTupleRef().elements().vec();
  for (c10::IValue& item : items) item = visited(item, visit, depth + 1);
  const c10::TupleTypePtr type = value.toTupleRef().type();
  if (!type->name()) return c10::ivalue::Tuple::create(std::move(items));
  return c10::ivalue::Tuple::createNamed(std::move(items), type);
}

}  // namespace

void for_each_tensor_in(c10::IValue& value, const std::function<void(at::Tensor&)>& visit) {
  value = visited(value, visit, 0);
}

}  // namespace devmetrics::detail
