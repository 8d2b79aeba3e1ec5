#include "devmetrics/metrics/retrieval.h"

namespace devmetrics::metrics {

HitRate::HitRate(const Options& options)
    : MetricOf("HitRate", options, options.top_k.values, options.ignore_zero_hits) {}

at::Tensor HitRate::is_relevant(const at::Tensor& relevance) const { return relevance.gt(0); }

at::Tensor HitRate::score(const at::Tensor& ranked, const at::Tensor& /*all*/) const {
  return is_relevant(ranked).cumsum(1, ranked.scalar_type()).clamp_max(1);
}

}  // namespace devmetrics::metrics
