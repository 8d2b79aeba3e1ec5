#include "devmetrics/metrics/image_metric.h"

#include "ops/image_tally.h"

namespace devmetrics::metrics::detail {

ImageMetric::ImageMetric(std::string name, Settings settings, const Placement& placement)
    : Metric(std::move(name), std::move(settings), placement),
      total_(declare({"total", StateKind::kSum})),
      not_finite_(declare({"not_finite", StateKind::kFault,
                           "y_pred or y held NaN, infinity, or values so much larger than "
                           "data_range that the score overflowed"})),
      range_exceeded_(declare({"range_exceeded", StateKind::kWarning,
                               "the values of y span more than 1.5 times data_range, so the score "
                               "is probably not the one you want; set data_range to the span of "
                               "possible values (unset, it is 1 for floats and 255 for uint8)"})) {}

ops::ImageTally ImageMetric::tally(State& state) const {
  return {state[State::kSamples], state[total_], state[not_finite_], state[range_exceeded_]};
}

at::Tensor ImageMetric::finish(const State& state) const {
  return state.sum(total_).div(state.sum(State::kSamples));
}

}  // namespace devmetrics::metrics::detail
