#include "metrics/order/kept_pairs.h"

#include <ATen/ops/cat.h>
#include <ATen/ops/stack.h>

#include <cfloat>

#include "metrics/order/ranking.h"

namespace devmetrics::builtin {

KeptPairs::KeptPairs(Setup& setup, Use use)
    : Numeric(setup), use_(use), per_output_(is_on("per_output")) {
  const StateSpec::Shape row = per_output_ ? StateSpec::kFromFirstBatch : StateSpec::scalar();
  y_pred_ = setup.declare(StateSpec::list("y_pred", at::kDouble, row));
  y_ = setup.declare(StateSpec::list("y", at::kDouble, row));
  wide_ = setup.declare(StateSpec::list("wide", at::kDouble, StateSpec::kFromFirstBatch));
  setup.traits().finishes_on_host = true;
  weighted_ = setup.declare(StateSpec::list("weighted", at::kDouble, StateSpec::kFromFirstBatch));
  if (use == Use::kErrors) accept_weights(setup, /*keeps_total=*/false);
  share_as("kept pairs", per_output_, use == Use::kErrors);
}

at::DimVector KeptPairs::units(const Batch& batch) const {
  return at::DimVector(batch.y.sizes().slice(0, use_ == Use::kRanks ? 1 : batch.y.dim()));
}

void KeptPairs::read_weighted(const Batch& batch, const Weights& weights, Delta& delta) const {
  const Batch clean{weights.cleaned(batch.y_pred.reshape_as(batch.y)), weights.cleaned(batch.y)};
  screen_inputs(clean, {&delta, 1});
  const at::Tensor y = with_remainders(rows_of(clean.y));
  const at::Tensor errors = y.sub(with_remainders(rows_of(clean.y_pred))).sum(-1, /*keepdim=*/true);
  delta.add(weighted_, at::cat({errors, y, rows_of(weights.numbers()).unsqueeze(-1)}, -1));
  delta.add_each(State::kSamples, weights.kept.flatten());
}

at::Tensor KeptPairs::rows_of(const at::Tensor& tensor) const {
  if (!per_output_) return tensor.flatten();
  const int64_t outputs = tensor.dim() > 1 ? tensor.size(1) : 1;
  return (outputs > 1 ? tensor.movedim(1, -1) : tensor).reshape({-1, outputs});
}

void KeptPairs::read(const Batch& batch, Delta& delta) const {
  if (per_output_) {
    for (const Slot slot : {y_pred_, y_})
      delta.shape(slot, {batch.y.dim() > 1 ? batch.y.size(1) : 1});
  }
  if (const Weights weights = weights_of(batch, {&delta, 1}))
    return read_weighted(batch, weights, delta);
  screen_inputs(batch, {&delta, 1});
  if (may_round(batch.y_pred) || may_round(batch.y)) {
    delta.add(
        wide_,
        at::stack({with_remainders(rows_of(batch.y_pred)), with_remainders(rows_of(batch.y))}, 1));
  } else {
    delta.add(y_pred_, rows_of(batch.y_pred));
    delta.add(y_, rows_of(batch.y));
  }
  delta.count(State::kSamples, batch.y.numel());
}

KeptPairs::Both KeptPairs::exactly(const State& state) const {
  return {at::cat({with_remainders(state[y_pred_]), state[wide_].select(1, 0)}),
          at::cat({with_remainders(state[y_]), state[wide_].select(1, 1)})};
}

KeptPairs::Both KeptPairs::in_order(const State& state) const {
  TORCH_CHECK_VALUE(state[y_pred_].sizes() == state[y_].sizes(), name(),
                    ": the loaded state is damaged, since it has predictions of shape ",
                    state[y_pred_].sizes(), " for targets of shape ", state[y_].sizes(),
                    "; load another copy of it");
  if (!state[wide_].defined()) return {state[y_pred_], state[y_]};
  const Both pairs = exactly(state);
  return {places_of(pairs.y_pred), places_of(pairs.y)};
}

at::Tensor KeptPairs::of_errors(const State& state, at::Tensor (*score)(const Errors&)) const {
  const Errors all = unweighted_errors(state);
  const auto of_output = [&](int64_t output) {
    const auto own = [&](const at::Tensor& each) { return column_of(each, output); };
    const Errors plain{own(all.errors), own(all.y), own(all.y_remainders)};
    if (!state[weighted_].defined()) return score(plain);
    const at::Tensor zeros = plain.y.new_zeros(plain.y.sizes());
    const at::Tensor remainders = plain.y_remainders.defined() ? plain.y_remainders : zeros;
    at::Tensor rows = at::cat(
        {at::stack({plain.errors, plain.y, remainders, zeros.add(1)}, 1), own(state[weighted_])});
    rows = rows.index_select(0, rows.select(1, 3).nonzero().flatten());
    if (rows.size(0) == 0) return rows.new_full({}, NAN);
    return score({rows.select(1, 0), rows.select(1, 1), rows.select(1, 2), rows.select(1, 3)});
  };
  return of_each_output(all.y, of_output);
}

at::Tensor KeptPairs::of_orders(
    const State& state,
    c10::function_ref<at::Tensor(const at::Tensor& y_pred, const at::Tensor& y)> score) const {
  const Both all = in_order(state);
  return of_each_output(all.y, [&](int64_t output) {
    return score(column_of(all.y_pred, output), column_of(all.y, output));
  });
}

at::Tensor KeptPairs::column_of(const at::Tensor& rows, int64_t output) const {
  return per_output_ && rows.defined() ? rows.select(1, output) : rows;
}

at::Tensor KeptPairs::of_each_output(const at::Tensor& rows,
                                     c10::function_ref<at::Tensor(int64_t)> score) const {
  if (!per_output_) return score(0);
  std::vector<at::Tensor> each(rows.size(1));
  for (int64_t i = 0; i < rows.size(1); ++i) each[i] = score(i);
  return at::stack(each);
}

at::Tensor KeptPairs::Errors::mean(const at::Tensor& values) const {
  return weights.defined() ? values.dot(weights).div(weights.sum()) : values.mean();
}

// Where the weights split evenly between two values, it is their mean, as for an even count.
at::Tensor KeptPairs::Errors::median(const at::Tensor& values) const {
  if (!weights.defined()) return ops::median_of(values);
  const auto [sorted, order] = values.sort();
  const at::Tensor reached = weights.take(order).cumsum(0);
  const at::Tensor half = reached[-1].div(2);
  // Weights such as 0.1 split evenly only to within the rounding of their sum.
  const at::Tensor slack = half.mul(DBL_EPSILON * 4 * std::sqrt(values.size(0)));
  const at::Tensor lower = sorted.take(reached.lt(half.sub(slack)).sum());
  const at::Tensor upper =
      sorted.take(reached.le(half.add(slack)).sum().clamp_max(values.size(0) - 1));
  return lower.div(2).add(upper, 0.5).masked_fill(values.isnan().any(), NAN);
}

KeptPairs::Errors KeptPairs::unweighted_errors(const State& state) const {
  if (!state[wide_].defined()) return {state[y_].sub(state[y_pred_]), state[y_], {}};
  const Both pairs = exactly(state);
  return {pairs.y.sub(pairs.y_pred).sum(-1), pairs.y.select(-1, 0), pairs.y.select(-1, 1)};
}

at::Tensor KeptPairs::Errors::deviations() const {
  // The first value comes out before the mean does, so that a constant has no deviation at all.
  const at::Tensor shifted = y.sub(y[0]);
  if (y_remainders.defined()) shifted.add_(y_remainders.sub(y_remainders[0]));
  return shifted.sub_(mean(shifted));
}

}  // namespace devmetrics::builtin
