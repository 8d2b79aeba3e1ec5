#include "devmetrics/metrics/fairness.h"

namespace devmetrics::metrics {

SelectionRate::SelectionRate(const Options& options)
    : MetricOf("SelectionRate", options, detail::Labels::of(options), detail::Averaging{"none", {}},
               "every target was ignored") {}

detail::Fraction SelectionRate::fraction(const detail::ClassCounts& counts) const {
  return {counts.predicted, counts.total};
}

}  // namespace devmetrics::metrics
