#include "devmetrics/metrics/classes.h"

namespace devmetrics::metrics {

Precision::Precision(const Options& options)
    : MetricOf("Precision", detail::averaged_by_default(options, "per_class"),
               detail::Labels::of(options), detail::averaging_of(options, "per_class"),
               "the class was never predicted") {}

detail::Fraction Precision::fraction(const detail::ClassCounts& counts) const {
  return {counts.hits, counts.predicted};
}

}  // namespace devmetrics::metrics
