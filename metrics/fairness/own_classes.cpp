#include "devmetrics/subgroups.h"
#include "metrics/fairness/subgroups.h"

namespace devmetrics {
namespace {

const builtin::Subgroups& subgroups_of(const Metric& metric) {
  return dynamic_cast<const builtin::Subgroups&>(*detail::Inside::core(metric).statistic);
}

}  // namespace

metrics::SubgroupMetric::SubgroupMetric(const Options& options)
    : MetricOf("SubgroupMetric", options, detail::Parts{.base_metric = options.base_metric}) {}

metrics::Slices metrics::SubgroupMetric::slices(const Ranks& ranks) const {
  const detail::PlainOps plain;
  const State state = checked_state(ranks);
  const builtin::Subgroups& subgroups = subgroups_of(*this);
  return {subgroups.labels(state), subgroups.values(state), subgroups.counts(state)};
}

metrics::SubgroupDifference::SubgroupDifference(const Options& options)
    : MetricOf("SubgroupDifference", options, detail::Parts{.base_metric = options.base_metric}) {}

std::pair<std::vector<GroupLabel>, at::Tensor> detail::groups_in(const Metric& wrapper,
                                                                 const Data& data) {
  const PlainOps plain;
  const State state = whole_of(Inside::core(wrapper), data);
  return {subgroups_of(wrapper).labels(state), subgroups_of(wrapper).counts(state)};
}

}  // namespace devmetrics
