#include "metrics/common/numeric.h"

#include <ATen/ops/stack.h>
#include <ATen/ops/zeros_like.h>

#include "ops/sum.h"
#include "ops/views.h"

namespace devmetrics::builtin {

Numeric::Numeric(Setup& setup, const std::string& bad_values) : Statistic(setup) {
  const Slot slot = setup.declare(
      StateSpec::fault("bad_values", "the inputs hold NaN, infinity or " + bad_values));
  TORCH_INTERNAL_ASSERT(slot.index == kBadValues.index);
}

void Numeric::check(const Batch& batch) const {
  const at::Tensor& y = batch.y;
  ops::check_real(name(), "y_pred", batch.y_pred);
  ops::check_real(name(), "y", y);
  const auto shape = [](const at::Tensor& tensor) {
    return tensor.dim() == 2 && tensor.size(1) == 1 ? tensor.sizes().slice(0, 1) : tensor.sizes();
  };
  TORCH_CHECK_VALUE(
      shape(batch.y_pred) == shape(y) && y.dim() > 0 && (y.numel() > 0 || y.size(0) == 0), name(),
      ": y_pred has shape ", batch.y_pred.sizes(), " and y has shape ", y.sizes(),
      "; give both the same shape (B, ...), with values in each sample. They never broadcast");
}

void Numeric::screen_inputs(const Batch& batch, std::span<Delta> deltas) const {
  for (const auto& [argument, tensor] : {std::pair("y_pred", &batch.y_pred), {"y", &batch.y}}) {
    if (!tensor->defined() || !tensor->is_floating_point()) continue;
    tensor->is_cpu() ? ops::check_finite(name(), argument, *tensor)
                     : Delta::screen_all(deltas, kBadValues, is_not_finite(*tensor));
  }
}

void Numeric::fail_on(const Batch& batch) const {
  ops::check_finite(name(), "y_pred", batch.y_pred);
  ops::check_finite(name(), "y", batch.y);
  fail(kBadValues);
}

at::Tensor widened(const at::Tensor& tensor) {
  return tensor.to(ops::widest_float(tensor.device()));
}

at::Tensor is_not_finite(const at::Tensor& values) { return values.abs().lt(HUGE_VAL).eq(0); }

bool may_round(const at::Tensor& tensor) {
  constexpr int64_t kExact = int64_t{1} << 53;
  if (tensor.scalar_type() != at::kLong) return false;
  if (!tensor.is_cpu()) return ops::widest_float(tensor.device()) == at::kDouble;
  const auto [least, greatest] = tensor.aminmax();
  return least.item<int64_t>() < -kExact || greatest.item<int64_t>() > kExact;
}

at::Tensor with_remainders(const at::Tensor& values) {
  const at::Tensor nearest = widened(values);
  if (values.scalar_type() != at::kLong) return at::stack({nearest, at::zeros_like(nearest)}, -1);
  // Each of the two parts fits a float64, and so does the difference.
  const at::Tensor low_bits = values.bitwise_and(2047);
  return at::stack({nearest, widened(values.sub(low_bits)).sub_(nearest).add_(low_bits)}, -1);
}

at::Tensor places_of(const at::Tensor& pairs) {
  const at::Tensor rows = pairs.reshape({-1, 2});
  at::Tensor order = rows.select(1, 1).argsort();
  order = order.take(rows.select(1, 0).take(order).argsort(/*stable=*/true, 0, false));
  const at::Tensor sorted = rows.index_select(0, order);
  const at::Tensor rises = sorted.slice(0, 1).ne(sorted.slice(0, 0, -1)).any(1);
  return rows.new_zeros({rows.size(0)})
      .scatter_(0, order.slice(0, 1), rises.cumsum(0, at::kDouble))
      .view(pairs.sizes().slice(0, pairs.dim() - 1));
}

}  // namespace devmetrics::builtin
