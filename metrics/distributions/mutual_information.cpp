#include "devmetrics/metrics/distributions.h"
#include "kernels/common/softmax.h"

namespace devmetrics::metrics {

MutualInformation::MutualInformation(const Options& options)
    : MetricOf("MutualInformation", options,
               detail::SoftmaxUse{.statistic = kernels::SoftmaxStatistic::kEntropy,
                                  .class_dim = options.class_dim,
                                  .sums_marginals = true}) {}

at::Tensor MutualInformation::finish(const State& state) const { return mutual_information(state); }

}  // namespace devmetrics::metrics
