#include <ATen/ops/stack.h>
#include <algorithm>

#include "devmetrics/metrics/fairness.h"

namespace devmetrics::metrics {

SubgroupMetric::SubgroupMetric(const Options& options)
    : MetricOf("SubgroupMetric", options, options.base_metric, options.groups) {}

at::Tensor SubgroupMetric::finish(const State& state) const {
  std::vector<at::Tensor> values = group_values(state);
  const at::Tensor known = *std::ranges::find_if(values, &at::Tensor::defined);
  for (at::Tensor& value : values) {
    if (!value.defined()) value = known.new_full(known.sizes(), NAN);
  }
  return at::stack(values);
}

}  // namespace devmetrics::metrics
