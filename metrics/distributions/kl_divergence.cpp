#include "devmetrics/metrics/distributions.h"
#include "kernels/common/softmax.h"

namespace devmetrics::metrics {

KLDivergence::KLDivergence(const Options& options)
    : MetricOf("KLDivergence", options,
               detail::SoftmaxUse{kernels::SoftmaxStatistic::kKullbackLeibler, options.class_dim}) {
}

}  // namespace devmetrics::metrics
