#include "devmetrics/metrics/image_metric.h"

#include "ops/image_checks.h"
#include "ops/image_tally.h"

namespace devmetrics::metrics::detail {

ImageMetric::ImageMetric(std::string name, Settings settings, const Placement& placement)
    : SampleMetric(std::move(name), std::move(settings), placement, Better::kHigher),
      not_finite_(
          declare(StateSpec::fault("not_finite",
                                   "y_pred or y held NaN, infinity, or values so much larger than "
                                   "data_range that the score overflowed"))),
      range_exceeded_(declare(StateSpec::warning("range_exceeded", ops::kRangeExceeded))) {}

ops::ImageTally ImageMetric::tally(const Batch& batch, State& state) const {
  return {.images = state[State::kSamples],
          .total = state[total_slot()],
          .weight = state[weight_slot()],
          .not_finite = state[not_finite_],
          .range_exceeded = state[range_exceeded_],
          .records = new_records(batch, state)};
}

}  // namespace devmetrics::metrics::detail
