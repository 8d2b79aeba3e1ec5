#include "devmetrics/metrics/generative.h"
#include "kernels/common/softmax.h"

namespace devmetrics::metrics {

InceptionScore::InceptionScore(const Options& options)
    : MetricOf("InceptionScore", options,
               detail::SoftmaxUse{.statistic = kernels::SoftmaxStatistic::kEntropy,
                                  .sums_marginals = true}) {
  detail::check_feature_count(name(), options);
}

void InceptionScore::check(const Batch& batch) const {
  if (!options().feature_extractor) detail::features_of(name(), options(), "y_pred", batch.y_pred);
}

void InceptionScore::accumulate(const Batch& batch, State& state) const {
  SoftmaxMetric::accumulate({detail::features_of(name(), options(), "y_pred", batch.y_pred), {}},
                            state);
}

at::Tensor InceptionScore::finish(const State& state) const {
  return mutual_information(state).exp();
}

}  // namespace devmetrics::metrics
