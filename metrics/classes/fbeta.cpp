#include "devmetrics/metrics/classes.h"

namespace devmetrics::metrics {

Fbeta::Fbeta(const Options& options)
    : MetricOf("Fbeta", detail::averaged_by_default(options, "auto"), detail::Labels::of(options),
               detail::averaging_of(options, "auto"),
               "the class was neither a target nor predicted") {
  detail::check_beta(name(), options.beta);
}

detail::Fraction Fbeta::fraction(const detail::ClassCounts& counts) const {
  return detail::f_beta(counts, options().beta);
}

}  // namespace devmetrics::metrics
