#include "devmetrics/metrics/distributions.h"
#include "kernels/common/softmax.h"

namespace devmetrics::metrics {

Perplexity::Perplexity(const Options& options)
    : MetricOf("Perplexity", options,
               detail::SoftmaxUse{.statistic = kernels::SoftmaxStatistic::kNegativeLog,
                                  .class_dim = options.class_dim,
                                  .ignore_index = options.ignore_index}) {}

at::Tensor Perplexity::finish(const State& state) const {
  return SoftmaxMetric::finish(state).exp();
}

}  // namespace devmetrics::metrics
