#include "devmetrics/metrics/numeric_metric.h"

#include "ops/pairwise.h"
#include "ops/sum.h"
#include "ops/views.h"

namespace devmetrics::metrics::detail {

NumericMetric::NumericMetric(std::string name, Settings settings, const Placement& placement,
                             const std::string& bad_values)
    : Metric(std::move(name), std::move(settings), placement),
      fault_(declare(
          StateSpec::fault("bad_values", "the inputs hold NaN, infinity or " + bad_values))) {}

void NumericMetric::check(const Batch& batch) const {
  ops::check_numeric_pair(name(), batch.y_pred, batch.y);
}

void NumericMetric::screen_inputs(const Batch& batch, State& state) const {
  for (const auto& [argument, tensor] : {std::pair("y_pred", &batch.y_pred), {"y", &batch.y}}) {
    if (!tensor->defined() || !tensor->is_floating_point()) continue;
    tensor->is_cpu() ? ops::check_finite(name(), argument, *tensor)
                     : state.screen(fault_, tensor->isfinite().eq(0));
  }
}

at::Tensor NumericMetric::widened(const at::Tensor& tensor) {
  return tensor.to(ops::widest_float(tensor.device()));
}

void NumericMetric::fail(const Batch& batch, const State& state) const {
  ops::check_finite(name(), "y_pred", batch.y_pred);
  ops::check_finite(name(), "y", batch.y);
  state.fail(fault_);
}

}  // namespace devmetrics::metrics::detail
