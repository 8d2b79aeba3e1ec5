#include "devmetrics/metrics/classes.h"

namespace devmetrics::metrics {

JaccardIndex::JaccardIndex(const Options& options)
    : MetricOf("JaccardIndex", detail::averaged_by_default(options, "none"),
               detail::Labels::of(options), detail::averaging_of(options, "none"),
               "the class was neither a target nor predicted") {}

detail::Fraction JaccardIndex::fraction(const detail::ClassCounts& counts) const {
  return detail::intersection_over_union(counts);
}

}  // namespace devmetrics::metrics
