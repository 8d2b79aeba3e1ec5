#include "metrics/distributions/kernel_tests.h"

#include <ATen/TensorOperators.h>

#include "metrics/clustering/distances.h"
#include "ops/views.h"

namespace devmetrics::builtin {
namespace {

constexpr int64_t kLeastBatch = 4;

/// XLA would run fill_diagonal_ on the host.
at::Tensor without_diagonal(at::Tensor matrix) {
  matrix.diagonal().zero_();
  return matrix;
}

/// With zeros on its diagonal.
at::Tensor gaussian_gram(const at::Tensor& rows, std::optional<double> sigma) {
  const at::Tensor centred = rows - ops::centre_of(rows);
  const at::Tensor distances = without_diagonal(ops::squared_distances(centred, centred));
  if (sigma) return without_diagonal((distances / (-2 * *sigma * *sigma)).exp());
  const at::Tensor sorted = std::get<0>(distances.flatten().sort());
  const at::Tensor twice_median = sorted[(sorted.size(0) - 1) / 2] + sorted[sorted.size(0) / 2];
  return without_diagonal((distances / -twice_median).exp()).masked_fill(twice_median.eq(0), NAN);
}

}  // namespace

KernelTest::KernelTest(Setup& setup, const std::string& bad_values)
    : Numeric(setup, bad_values), total_(setup.declare(StateSpec::sum("total"))) {}

void KernelTest::check_samples(const Batch& batch, int64_t least, const char* advice) const {
  ops::check_real(name(), "y_pred", batch.y_pred);
  ops::check_real(name(), "y", batch.y);
  TORCH_CHECK_VALUE(
      batch.y_pred.dim() >= 2 && batch.y.dim() >= 2 && batch.y_pred.size(0) == batch.y.size(0),
      name(), ": y_pred has shape ", batch.y_pred.sizes(), " and y has shape ", batch.y.sizes(),
      "; give both as (B, features, ...)");
  TORCH_CHECK_VALUE(batch.y.size(0) == 0 || batch.y.size(0) >= least, name(), ": the batch has ",
                    batch.y.size(0), " samples, but needs at least ", least, "; ", advice);
}

void KernelTest::read(const Batch& batch, Delta& delta) const {
  screen_inputs(batch, {&delta, 1});
  const at::Tensor estimate =
      of_batch(widened(batch.y_pred).flatten(1), widened(batch.y).flatten(1));
  if (!estimate.defined()) return;
  delta.screen(kBadValues, is_not_finite(estimate));
  delta.add(total_, estimate);
  delta.count(State::kSamples, 1);
}

void Independence::check(const Batch& batch) const {
  check_samples(batch, is_on("ignore_invalid_batch") ? 1 : kLeastBatch,
                "drop it, or set ignore_invalid_batch");
}

at::Tensor Independence::of_batch(const at::Tensor& y_pred, const at::Tensor& y) const {
  const int64_t n = y.size(0);
  if (n < kLeastBatch) return {};
  const at::Tensor k = gaussian_gram(y_pred, find_option<double>("sigma_x"));
  const at::Tensor l = gaussian_gram(y, find_option<double>("sigma_y"));
  const at::Tensor total = (k * l).sum() + (k.sum() * l.sum() / ((n - 1) * (n - 2))) -
                           (2 * (k.sum(0) * l.sum(0)).sum() / (n - 2));
  return (total / (n * (n - 3))).clamp_min(0);
}

void Discrepancy::check(const Batch& batch) const {
  check_samples(batch, 2, "drop it");
  Numeric::check(batch);
}

at::Tensor Discrepancy::of_batch(const at::Tensor& y_pred, const at::Tensor& y) const {
  const int64_t n = y.size(0);
  const at::Tensor centre = ops::centre_of(y);
  const at::Tensor a = y_pred - centre;
  const at::Tensor b = y - centre;
  const auto gram = [&](const at::Tensor& some, const at::Tensor& others) {
    return (ops::squared_distances(some, others) / (-2 * option<double>("var"))).exp();
  };
  return (without_diagonal(gram(a, a) + gram(b, b)).sum() / (n * (n - 1))) -
         (2 * gram(a, b).mean());
}

}  // namespace devmetrics::builtin
