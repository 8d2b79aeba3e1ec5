#include <ATen/TensorOperators.h>

#include "devmetrics/metrics/distributions.h"
#include "ops/distances.h"
#include "ops/option_checks.h"

namespace devmetrics::metrics {

namespace {

constexpr int64_t kLeastBatch = 4;

/// With zeros on its diagonal.
at::Tensor gaussian_gram(const at::Tensor& rows, std::optional<double> sigma) {
  const at::Tensor centred = rows - ops::centre_of(rows);
  const at::Tensor distances = ops::squared_distances(centred, centred).fill_diagonal_(0);
  if (sigma) return (distances / (-2 * *sigma * *sigma)).exp().fill_diagonal_(0);
  const at::Tensor sorted = std::get<0>(distances.flatten().sort());
  const at::Tensor twice_median = sorted[(sorted.size(0) - 1) / 2] + sorted[sorted.size(0) / 2];
  return (distances / -twice_median).exp().fill_diagonal_(0).masked_fill(twice_median.eq(0), NAN);
}

}  // namespace

HSIC::HSIC(const Options& options)
    : MetricOf("HSIC", options, "samples that are mostly equal; set sigma_x and sigma_y") {
  ops::check_positive(name(), "sigma_x", options.sigma_x.value_or(1));
  ops::check_positive(name(), "sigma_y", options.sigma_y.value_or(1));
}

void HSIC::check(const Batch& batch) const {
  check_samples(batch, options().ignore_invalid_batch ? 1 : kLeastBatch,
                "drop it, or set ignore_invalid_batch");
}

at::Tensor HSIC::of_batch(const at::Tensor& y_pred, const at::Tensor& y) const {
  const int64_t n = y.size(0);
  if (n < kLeastBatch) return {};
  const at::Tensor k = gaussian_gram(y_pred, options().sigma_x);
  const at::Tensor l = gaussian_gram(y, options().sigma_y);
  const at::Tensor total = (k * l).sum() + (k.sum() * l.sum() / ((n - 1) * (n - 2))) -
                           (2 * (k.sum(0) * l.sum(0)).sum() / (n - 2));
  return (total / (n * (n - 3))).clamp_min(0);
}

at::Tensor HSIC::finish(const State& state) const { return mean(state); }

}  // namespace devmetrics::metrics
