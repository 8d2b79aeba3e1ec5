#include "devmetrics/metrics/classes.h"

namespace devmetrics::metrics {

F1Score::F1Score(const Options& options)
    : MetricOf("F1Score", detail::averaged_by_default(options, "auto"), detail::Labels::of(options),
               detail::averaging_of(options, "auto"),
               "the class was neither a target nor predicted") {}

detail::Fraction F1Score::fraction(const detail::ClassCounts& counts) const {
  return detail::f_beta(counts, 1);
}

}  // namespace devmetrics::metrics
