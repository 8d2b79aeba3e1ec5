#include "devmetrics/metrics/distributions.h"
#include "kernels/common/softmax.h"

namespace devmetrics::metrics {

Entropy::Entropy(const Options& options)
    : MetricOf("Entropy", options,
               detail::SoftmaxUse{kernels::SoftmaxStatistic::kEntropy, options.class_dim}) {}

}  // namespace devmetrics::metrics
