#include "devmetrics/metrics/classes.h"

namespace devmetrics::metrics {

Specificity::Specificity(const Options& options)
    : MetricOf("Specificity", detail::averaged_by_default(options, "per_class"),
               detail::Labels::of(options), detail::averaging_of(options, "per_class"),
               "the class was the only target") {}

detail::Fraction Specificity::fraction(const detail::ClassCounts& counts) const {
  const at::Tensor negatives = counts.total.sub(counts.actual);
  return {negatives.sub(counts.predicted).add(counts.hits), negatives};
}

}  // namespace devmetrics::metrics
