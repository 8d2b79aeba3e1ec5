#include "devmetrics/metrics/row_metric.h"

namespace devmetrics::metrics::detail {

RowMetric::RowMetric(std::string name, Settings settings, const Placement& placement,
                     const std::string& bad_values)
    : NumericMetric(std::move(name), std::move(settings), placement, bad_values) {
  accept_pieces();
}

void RowMetric::accumulate(const Batch& batch, State& state) const {
  screen_inputs(batch, state);
  const int64_t samples = batch.y.size(0);
  const at::Tensor total =
      of_rows(widened(batch.y_pred).reshape({samples, -1}), widened(batch.y).reshape({samples, -1}))
          .sum();
  state.screen(fault_slot(), total.isfinite().eq(0));
  state.add(total_, total);
  state[State::kSamples].add_(samples);
}

at::Tensor RowMetric::finish(const State& state) const {
  return state.sum(total_).div(state[State::kSamples]);
}

}  // namespace devmetrics::metrics::detail
