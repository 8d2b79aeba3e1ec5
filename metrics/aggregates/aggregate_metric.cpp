#include "devmetrics/metrics/aggregate_metric.h"

#include "ops/views.h"

namespace devmetrics::metrics::detail {

AggregateMetric::AggregateMetric(std::string name, Settings settings, const Placement& placement,
                                 const std::string& bad_values)
    : NumericMetric(std::move(name), std::move(settings), placement, bad_values) {
  take(Inputs::kWeighted);
  accept_pieces();
}

void AggregateMetric::check(const Batch& batch) const {
  const at::Tensor& values = batch.y_pred;
  ops::check_real(name(), "y_pred", values);
  TORCH_CHECK_VALUE(values.numel() > 0 || values.size(0) == 0, name(), ": the values have shape ",
                    values.sizes(), ", so each sample is empty");
  if (!batch.y.defined()) return;
  ops::check_real(name(), "y", batch.y);
  TORCH_CHECK_VALUE(
      batch.y.dim() == 0 || (values.dim() > 0 && batch.y.sizes() == values.sizes().slice(0, 1)),
      name(), ": the values have shape ", values.sizes(), " and the weights ", batch.y.sizes(),
      "; give one weight, or one for each sample");
}

void AggregateMetric::accumulate(const Batch& batch, State& state) const {
  screen_inputs(batch, state);
  at::Tensor values = widened(batch.y_pred);
  if (values.dim() == 0) values = values.unsqueeze(0);
  at::Tensor weights =
      (batch.y.defined() ? widened(batch.y) : values.new_ones({})).expand({values.size(0)});
  if (batch.y.defined()) state.screen(fault_slot(), weights.lt(0));
  const at::Tensor samples = weights.gt(0).sum();
  while (weights.dim() < values.dim()) weights = weights.unsqueeze(-1);
  add(values, weights, state);
  state.add(State::kSamples, samples);
}

}  // namespace devmetrics::metrics::detail
