#include "devmetrics/metrics/distributions.h"
#include "kernels/common/softmax.h"

namespace devmetrics::metrics {

JSDivergence::JSDivergence(const Options& options)
    : MetricOf("JSDivergence", options,
               detail::SoftmaxUse{kernels::SoftmaxStatistic::kJensenShannon, options.class_dim}) {}

}  // namespace devmetrics::metrics
