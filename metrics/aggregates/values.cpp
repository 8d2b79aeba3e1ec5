#include "metrics/aggregates/values.h"

#include <cmath>

#include "ops/views.h"

namespace devmetrics::builtin {

Values::Values(Setup& setup, Kept kept)
    : Fanned(setup, kept == Kept::kMeanOfLogs ? "a negative value or weight" : "a negative weight"),
      kept_(kept),
      values_(setup.declare(kept == Kept::kLeast ? StateSpec::minimum("least")
                            : kept == Kept::kGreatest
                                ? StateSpec::maximum("greatest")
                                : StateSpec::sum("total", StateSpec::kFromFirstBatch))),
      in_place_of_nan_(find_option<double>("nan_strategy")) {
  TORCH_CHECK_VALUE(std::isfinite(in_place_of_nan_.value_or(0)), name(),
                    ": nan_strategy must be 'error', 'warn', 'ignore' or a finite number, but is ",
                    in_place_of_nan_.value_or(0));
  const std::string strategy = find_option<std::string>("nan_strategy").value_or("");
  drops_nan_ = strategy == "warn" || strategy == "ignore";
  // Where NaN is left out, each element of a sample has a weight of its own.
  if (has_weight())
    weight_ = setup.declare(
        StateSpec::sum("weight", drops_nan_ ? StateSpec::kFromFirstBatch : StateSpec::scalar()));
  if (strategy == "warn")
    dropped_nan_ = setup.declare(StateSpec::warning(
        "dropped_nan", "NaN was left out; set nan_strategy='ignore' if that is expected"));
  setup.traits().inputs = Inputs::kWeighted;
  setup.traits().weights = true;  // they come as y
  setup.traits().partitions = true;
  setup.traits().pieces = true;
  share_as("values", strategy, in_place_of_nan_);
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

at::Tensor Values::replace_nan(Batch& batch, std::span<Delta> deltas) const {
  if (!drops_nan_ && !in_place_of_nan_) return {};
  at::Tensor missing = batch.y_pred.isnan();
  batch.y_pred = widened(batch.y_pred).masked_fill(missing, in_place_of_nan_.value_or(1));
  if (!drops_nan_) return {};
  at::Tensor any = dropped_nan_ ? missing.any() : at::Tensor();
  if (batch.y.defined()) {
    const at::Tensor unweighted = batch.y.isnan();
    batch.y = widened(batch.y).masked_fill(unweighted, 0);
    if (dropped_nan_) any = any.bitwise_or(unweighted.any());
  }
  for (Delta& delta : deltas) {
    if (const auto slot = delta.statistic<Values>().dropped_nan_) delta.add(*slot, any);
  }
  return missing;
}

void Values::read_for_all(const Batch& given, std::span<Delta> deltas) const {
  Batch batch = given;
  if (const at::Tensor kept = weights_of(batch, deltas).kept; kept.defined()) {
    batch.y = batch.y.defined() ? widened(batch.y).where(kept, 0) : kept;
  }
  if (batch.y.defined() && batch.y_pred.is_floating_point()) {
    at::DimVector sizes(batch.y_pred.dim(), 1);
    if (!sizes.empty()) sizes[0] = -1;
    batch.y_pred = batch.y_pred.masked_fill(batch.y.eq(0).reshape(sizes), 1);
  }
  const at::Tensor missing = replace_nan(batch, deltas);
  if (batch.y.defined() && batch.y.is_cpu()) ops::check_finite(name(), "weights", batch.y);
  screen_inputs(batch, deltas);
  at::Tensor values = widened(batch.y_pred);
  if (values.dim() == 0) values = values.unsqueeze(0);
  at::Tensor weights =
      (batch.y.defined() ? widened(batch.y) : values.new_ones({})).expand({values.size(0)});
  if (batch.y.defined()) Delta::screen_all(deltas, kBadValues, weights.lt(0));
  while (weights.dim() < values.dim()) weights = weights.unsqueeze(-1);
  at::Tensor counted = weights.gt(0);
  if (missing.defined()) {
    weights = weights.expand_as(values).masked_fill(missing, 0);
    counted = weights.gt(0).reshape({values.size(0), -1}).any(1);
  }
  const bool has_parts = deltas.front().partition() != nullptr;
  const at::Tensor samples = has_parts ? counted.flatten() : counted.sum();
  for (Delta& delta : deltas) {
    delta.statistic<Values>().add(values, weights, delta);
    has_parts ? delta.add_each(State::kSamples, samples) : delta.add(State::kSamples, samples);
  }
}

void Values::add(const at::Tensor& values, const at::Tensor& weights, Delta& delta) const {
  if (kept_ == Kept::kLeast) {
    delta.add_each(values_, values.masked_fill(weights.eq(0), HUGE_VAL).flatten());
  } else if (kept_ == Kept::kGreatest) {
    delta.add_each(values_, values.masked_fill(weights.eq(0), -HUGE_VAL).flatten());
  } else if (kept_ == Kept::kMeanOfLogs) {
    delta.screen(kBadValues, values.lt(0));
    delta.add_each(values_, weights.xlogy(values));
  } else {
    delta.add_each(values_, values.mul(weights));
  }
  if (has_weight()) delta.add_each(weight_, drops_nan_ ? weights : weights.flatten());
}

}  // namespace devmetrics::builtin
