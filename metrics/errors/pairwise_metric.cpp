#include "devmetrics/metrics/pairwise_metric.h"

#include "ops/pairwise.h"

namespace devmetrics::metrics::detail {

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

}  // namespace devmetrics::metrics::detail
