#include "core/partition.h"

namespace devmetrics::detail {

at::Tensor Partition::listed() const {
  if (!may_leave_out) return {};
  const at::Tensor is_listed = of_samples.ge(0).bitwise_and_(of_samples.lt(count()));
  return is_listed.is_cpu() && is_listed.all().item<bool>() ? at::Tensor() : is_listed;
}

at::Tensor Partition::of_rows(int64_t rows) const {
  const at::Tensor parts = may_leave_out ? of_samples.clamp(0, count() - 1) : of_samples;
  return rows == samples() ? parts : parts.unsqueeze(1).expand({-1, rows / samples()}).flatten();
}

Partition Partition::divided(const Partition& inner) const {
  Partition both = *this;
  both.axes.append(inner.axes);
  // The clamp keeps the product from overflowing.
  both.of_samples = inner.of_samples.add(may_leave_out ? of_samples.clamp(-1, count()) : of_samples,
                                         inner.count());
  return both;
}

}  // namespace devmetrics::detail
