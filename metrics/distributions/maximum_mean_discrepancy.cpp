#include <ATen/TensorOperators.h>

#include "devmetrics/metrics/distributions.h"
#include "ops/distances.h"
#include "ops/option_checks.h"
#include "ops/pairwise.h"

namespace devmetrics::metrics {

MaximumMeanDiscrepancy::MaximumMeanDiscrepancy(const Options& options)
    : MetricOf("MaximumMeanDiscrepancy", options) {
  ops::check_positive(name(), "var", options.var);
}

void MaximumMeanDiscrepancy::check(const Batch& batch) const {
  check_samples(batch, 2, "drop it");
  ops::check_numeric_pair(name(), batch.y_pred, batch.y);
}

at::Tensor MaximumMeanDiscrepancy::of_batch(const at::Tensor& y_pred, const at::Tensor& y) const {
  const int64_t n = y.size(0);
  const at::Tensor centre = ops::centre_of(y);
  const at::Tensor a = y_pred - centre;
  const at::Tensor b = y - centre;
  const auto gram = [&](const at::Tensor& some, const at::Tensor& others) {
    return (ops::squared_distances(some, others) / (-2 * options().var)).exp();
  };
  return ((gram(a, a) + gram(b, b)).fill_diagonal_(0).sum() / (n * (n - 1))) -
         (2 * gram(a, b).mean());
}

at::Tensor MaximumMeanDiscrepancy::finish(const State& state) const {
  return mean(state).clamp_min(0).sqrt();
}

}  // namespace devmetrics::metrics
