#include "devmetrics/metrics/order_metric.h"

namespace devmetrics::metrics::detail {

OrderMetric::OrderMetric(std::string name, Settings settings, const Placement& placement)
    : NumericMetric(std::move(name), std::move(settings), placement) {
  finish_on_host();
}

void OrderMetric::accumulate(const Batch& batch, State& state) const {
  screen_inputs(batch, state);
  state.add(y_pred_, batch.y_pred.flatten());
  state.add(y_, batch.y.flatten());
  state[State::kSamples].add_(batch.y.numel());
}

at::Tensor OrderMetric::finish(const State& state) const {
  return of_all(state[y_pred_], state[y_]);
}

at::Tensor OrderMetric::relative_errors(const at::Tensor& y_pred, const at::Tensor& y,
                                        const at::Tensor& scale) {
  return y.sub(y_pred).div(scale).abs().masked_fill(y.eq(y_pred), 0);
}

}  // namespace devmetrics::metrics::detail
