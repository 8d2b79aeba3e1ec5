#include "devmetrics/metrics/classes.h"

namespace devmetrics::metrics {

mIoU::mIoU(const Options& options)
    : MetricOf("mIoU", options, detail::Labels::of(options),
               detail::Averaging{"macro", std::nullopt}, "no class was a target or predicted") {}

detail::Fraction mIoU::fraction(const detail::ClassCounts& counts) const {
  return detail::intersection_over_union(counts);
}

}  // namespace devmetrics::metrics
