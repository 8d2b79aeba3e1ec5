#include "ops/sum.h"

#include <ATen/ops/stack.h>
#include <ATen/ops/zeros.h>

#include "placement/devices.h"

namespace devmetrics::ops {
namespace {

// An infinite sum has lost nothing, though the arithmetic says NaN.
at::Tensor finite_or_zero(const at::Tensor& lost) { return lost.nan_to_num(0.0, 0.0, 0.0); }

}  // namespace

at::ScalarType widest_float(c10::Device device) {
  return placement::supports_float64(device) ? at::kDouble : at::kFloat;
}

bool is_compensated(const at::Tensor& sum) { return sum.scalar_type() == at::kFloat; }

at::Tensor zero_sum(at::IntArrayRef shape, c10::Device device) {
  const at::ScalarType dtype = widest_float(device);
  at::DimVector sizes(shape);
  if (dtype == at::kFloat) sizes.insert(sizes.begin(), 2);
  return at::zeros(sizes, at::device(device).dtype(dtype));
}

void add_to_sum(const at::Tensor& sum, const at::Tensor& value) {
  if (!is_compensated(sum)) {
    sum.add_(value);
    return;
  }
  // Knuth's two-sum. What was lost before goes in with the value, so it never grows large itself.
  const at::Tensor before = sum[0];
  const at::Tensor addend = sum[1].add(value);
  const at::Tensor after = before.add(addend);
  const at::Tensor taken = after.sub(before);
  const at::Tensor lost = before.sub(after.sub(taken)).add(addend.sub(taken));
  sum.copy_(at::stack({after, finite_or_zero(lost)}));
}

at::Tensor value_of_sum(const at::Tensor& sum) { return is_compensated(sum) ? sum.sum(0) : sum; }

at::Tensor sum_fit_for(const at::Tensor& sum, c10::Device device) {
  if (sum.scalar_type() != at::kDouble || placement::supports_float64(device)) return sum;
  const at::Tensor rounded = sum.to(at::kFloat);
  return at::stack({rounded, finite_or_zero(sum.sub(rounded)).to(at::kFloat)});
}

}  // namespace devmetrics::ops
