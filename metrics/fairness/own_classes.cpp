#include "devmetrics/subgroups.h"

namespace devmetrics::metrics {

SubgroupMetric::SubgroupMetric(const Options& options)
    : MetricOf("SubgroupMetric", options, detail::Parts{.base_metric = options.base_metric}) {}

SubgroupDifference::SubgroupDifference(const Options& options)
    : MetricOf("SubgroupDifference", options, detail::Parts{.base_metric = options.base_metric}) {}

}  // namespace devmetrics::metrics
