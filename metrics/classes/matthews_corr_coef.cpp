#include <ATen/TensorOperators.h>
#include "devmetrics/metrics/classes.h"

namespace devmetrics::metrics {

MatthewsCorrCoef::MatthewsCorrCoef(const Options& options)
    : MetricOf("MatthewsCorrCoef", options, detail::Labels::of(options), Table::kPerClass) {
  explain_nan("all the targets, or all the predictions, are one class");
}

at::Tensor MatthewsCorrCoef::finish(const State& state) const {
  const auto [hits, predicted, actual, total] = class_counts(state);
  const at::Tensor covariance = ((hits * total) - (predicted * actual)).sum();
  return covariance /
         ((predicted * (total - predicted)).sum() * (actual * (total - actual)).sum()).sqrt();
}

}  // namespace devmetrics::metrics
