#include <ATen/ops/stack.h>

#include "devmetrics/metrics/fairness.h"

namespace devmetrics::metrics {

SubgroupDifference::SubgroupDifference(const Options& options)
    : MetricOf("SubgroupDifference", options, options.base_metric, options.groups) {
  explain_nan("fewer than two of the groups have a value");
}

at::Tensor SubgroupDifference::finish(const State& state) const {
  std::vector<at::Tensor> known = group_values(state);
  std::erase_if(known, [](const at::Tensor& value) { return !value.defined(); });
  const at::Tensor values = at::stack(known);
  const at::Tensor undefined = values.isnan();
  const at::Tensor gaps = values.masked_fill(undefined, -HUGE_VAL)
                              .amax(0)
                              .sub(values.masked_fill(undefined, HUGE_VAL).amin(0));
  const at::Tensor largest = gaps.masked_fill(undefined.eq(0).sum(0).lt(2), -1).max();
  return largest.masked_fill(largest.lt(0), NAN);
}

}  // namespace devmetrics::metrics
