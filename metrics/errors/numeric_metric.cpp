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

PairwiseMetric::PairwiseMetric(std::string name, Settings settings, const Placement& placement,
                               kernels::PairFormula formula, const std::string& bad_values)
    : NumericMetric(std::move(name), std::move(settings), placement, bad_values),
      formula_(formula),
      values_(declare(is_moments(formula)                         ? StateSpec::moments("moments")
                      : formula == kernels::PairFormula::kLargest ? StateSpec::maximum("largest")
                                                                  : StateSpec::sum("total"))) {}

void PairwiseMetric::accumulate(const Batch& batch, State& state) const {
  if (is_moments(formula_)) state.shaped(values_, {ops::outputs_of(batch.y), 3, 3});
  if (ops::add_pairs(name(), formula_, batch.y_pred, batch.y, state[values_],
                     state[State::kSamples], state[fault_slot()]))
    fail(batch, state);
  const int64_t excess = counts_elements_ ? 0 : batch.y.numel() - batch.y.size(0);
  if (excess > 0) state[State::kSamples].sub_(excess);
}

PairwiseMetric::Moments PairwiseMetric::moments(const State& state) const {
  const auto cell = [&](int64_t row, int64_t column) {
    return state[values_].select(1, row).select(1, column);
  };
  return {cell(0, 0), cell(0, 1), cell(1, 1), cell(1, 2), cell(2, 2)};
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
