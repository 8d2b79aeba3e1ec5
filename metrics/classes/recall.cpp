#include "devmetrics/metrics/classes.h"

namespace devmetrics::metrics {

Recall::Recall(const Options& options)
    : MetricOf("Recall", detail::averaged_by_default(options, "per_class"),
               detail::Labels::of(options), detail::averaging_of(options, "per_class"),
               "the class was never a target") {}

detail::Fraction Recall::fraction(const detail::ClassCounts& counts) const {
  return {counts.hits, counts.actual};
}

}  // namespace devmetrics::metrics
