#include "metrics/aggregates/values.h"

#include "ops/views.h"

namespace devmetrics::builtin {

Values::Values(Setup& setup, Kept kept)
    : Fanned(setup, kept == Kept::kMeanOfLogs ? "a negative value or weight" : "a negative weight"),
      kept_(kept),
      values_(setup.declare(kept == Kept::kLeast ? StateSpec::minimum("least")
                            : kept == Kept::kGreatest
                                ? StateSpec::maximum("greatest")
                                : StateSpec::sum("total", StateSpec::kFromFirstBatch))) {
  if (has_weight()) weight_ = setup.declare(StateSpec::sum("weight"));
  setup.traits().inputs = Inputs::kWeighted;
  setup.traits().pieces = true;
  share_as("values");
}

void Values::check(const Batch& batch) const {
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

void Values::read_for_all(const Batch& batch, std::span<Delta> deltas) const {
  screen_inputs(batch, deltas);
  at::Tensor values = widened(batch.y_pred);
  if (values.dim() == 0) values = values.unsqueeze(0);
  at::Tensor weights =
      (batch.y.defined() ? widened(batch.y) : values.new_ones({})).expand({values.size(0)});
  if (batch.y.defined()) Delta::screen_all(deltas, kBadValues, weights.lt(0));
  const at::Tensor samples = weights.gt(0).sum();
  while (weights.dim() < values.dim()) weights = weights.unsqueeze(-1);
  for (Delta& delta : deltas) {
    delta.statistic<Values>().add(values, weights, delta);
    delta.add(State::kSamples, samples);
  }
}

void Values::add(const at::Tensor& values, const at::Tensor& weights, Delta& delta) const {
  if (kept_ == Kept::kLeast) {
    delta.add(values_, values.masked_fill(weights.eq(0), HUGE_VAL).min());
  } else if (kept_ == Kept::kGreatest) {
    delta.add(values_, values.masked_fill(weights.eq(0), -HUGE_VAL).max());
  } else if (kept_ == Kept::kMeanOfLogs) {
    delta.screen(kBadValues, values.lt(0));
    delta.add(values_, weights.xlogy(values).sum(0));
  } else {
    delta.add(values_, values.mul(weights).sum(0));
  }
  if (has_weight()) delta.add(weight_, weights.sum());
}

}  // namespace devmetrics::builtin
