#include "devmetrics/metrics/classes.h"

namespace devmetrics::metrics {

DiceCoefficient::DiceCoefficient(const Options& options)
    : MetricOf("DiceCoefficient", detail::averaged_by_default(options, "none"),
               detail::Labels::of(options), detail::averaging_of(options, "none"),
               "the class was neither a target nor predicted") {}

detail::Fraction DiceCoefficient::fraction(const detail::ClassCounts& counts) const {
  return detail::f_beta(counts, 1);
}

}  // namespace devmetrics::metrics
