#include <ATen/TensorOperators.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/stack.h>
#include "devmetrics/metrics/classes.h"

namespace devmetrics::metrics {

ClassificationReport::ClassificationReport(const Options& options)
    : MetricOf("ClassificationReport", options, detail::Labels::of(options), Table::kPerClass) {
  detail::check_beta(name(), options.beta);
}

at::Tensor ClassificationReport::finish(const State& state) const {
  const detail::ClassCounts counts = class_counts(state);
  const detail::Fraction f_score = detail::f_beta(counts, options().beta);
  const auto column = [&](const at::Tensor& all) {
    const at::Tensor scores = without_ignored(all);
    return at::cat({scores, at::stack({detail::mean_of_defined(scores),
                                       detail::mean_of_defined(scores, counts.actual)})});
  };
  return at::stack({column(counts.hits / counts.predicted), column(counts.hits / counts.actual),
                    column(f_score.numerator / f_score.denominator),
                    at::cat({counts.actual, counts.actual.sum().expand({2})})},
                   1);
}

}  // namespace devmetrics::metrics
