#include "metrics/order/kept_pairs.h"

#include <ATen/ops/cat.h>
#include <ATen/ops/stack.h>

namespace devmetrics::builtin {

KeptPairs::KeptPairs(Setup& setup) : Numeric(setup), per_output_(is_on("per_output")) {
  const StateSpec::Shape row = per_output_ ? StateSpec::kFromFirstBatch : StateSpec::scalar();
  y_pred_ = setup.declare(StateSpec::list("y_pred", at::kDouble, row));
  y_ = setup.declare(StateSpec::list("y", at::kDouble, row));
  wide_ = setup.declare(StateSpec::list("wide", at::kDouble, StateSpec::kFromFirstBatch));
  setup.traits().finishes_on_host = true;
  share_as("kept pairs", per_output_);
}

void KeptPairs::read(const Batch& batch, Delta& delta) const {
  screen_inputs(batch, {&delta, 1});
  const int64_t outputs = batch.y.dim() > 1 ? batch.y.size(1) : 1;
  const auto rows = [&](const at::Tensor& tensor) {
    if (!per_output_) return tensor.flatten();
    return (outputs > 1 ? tensor.movedim(1, -1) : tensor).reshape({-1, outputs});
  };
  if (per_output_) {
    for (const Slot slot : {y_pred_, y_}) delta.shape(slot, {outputs});
  }
  if (may_round(batch.y_pred) || may_round(batch.y)) {
    delta.add(wide_,
              at::stack({with_remainders(rows(batch.y_pred)), with_remainders(rows(batch.y))}, 1));
  } else {
    delta.add(y_pred_, rows(batch.y_pred));
    delta.add(y_, rows(batch.y));
  }
  delta.count(State::kSamples, batch.y.numel());
}

KeptPairs::Both KeptPairs::exactly(const State& state) const {
  return {at::cat({with_remainders(state[y_pred_]), state[wide_].select(1, 0)}),
          at::cat({with_remainders(state[y_]), state[wide_].select(1, 1)})};
}

KeptPairs::Both KeptPairs::in_order(const State& state) const {
  if (!state[wide_].defined()) return {state[y_pred_], state[y_]};
  const Both pairs = exactly(state);
  return {places_of(pairs.y_pred), places_of(pairs.y)};
}

KeptPairs::Errors KeptPairs::errors(const State& state) const {
  if (!state[wide_].defined()) return {state[y_].sub(state[y_pred_]), state[y_], {}};
  const Both pairs = exactly(state);
  return {pairs.y.sub(pairs.y_pred).sum(-1), pairs.y.select(-1, 0), pairs.y.select(-1, 1)};
}

at::Tensor KeptPairs::Errors::deviations() const {
  // The first value comes out before the mean does, so that a constant has no deviation at all.
  const at::Tensor shifted = y.sub(y[0]);
  if (y_remainders.defined()) shifted.add_(y_remainders.sub(y_remainders[0]));
  return shifted.sub_(shifted.mean());
}

}  // namespace devmetrics::builtin
