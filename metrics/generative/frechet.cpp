#include "metrics/generative/frechet.h"

#include <ATen/Context.h>
#include <ATen/ops/linalg_cholesky_ex.h>
#include <ATen/ops/linalg_eigh.h>
#include <ATen/ops/linalg_eigvalsh.h>
#include <ATen/ops/linalg_svdvals.h>
#include <c10/util/env.h>

#include <limits>

#include "devmetrics/interrupt.h"
#include "metrics/generative/eigen.h"

namespace devmetrics::ops {
namespace {

struct Gaussian {
  explicit Gaussian(const at::Tensor& moments)
      : count(moments[0][0].item<int64_t>()),
        mean(moments[0].slice(0, 1)),
        covariance(moments.slice(0, 1).slice(1, 1).div(count - 1)) {}

  int64_t count;
  at::Tensor mean;
  at::Tensor covariance;
};

bool uses_lapack() {
  return at::hasLAPACK() && !c10::utils::check_env("DEVMETRICS_NO_LAPACK").value_or(false);
}

/// Rising eigenvalues, and if wanted a column for each.
std::tuple<at::Tensor, at::Tensor> eigenproblem(const at::Tensor& symmetric, bool with_vectors) {
  if (uses_lapack())
    return with_vectors ? at::linalg_eigh(symmetric)
                        : std::tuple(at::linalg_eigvalsh(symmetric), at::Tensor());
  TORCH_CHECK(has_eigen(),
              "FID: this torch has no LAPACK; install Eigen 3.4 and build devmetrics again");
  const at::Tensor dense = symmetric.contiguous();
  const int64_t size = dense.size(0);
  const at::Tensor values = dense.new_empty({size});
  const at::Tensor rows = dense.new_empty({with_vectors ? size : 0, size});
  TORCH_CHECK(symmetric_eigenproblem(dense.const_data_ptr<double>(), size,
                                     values.mutable_data_ptr<double>(),
                                     with_vectors ? rows.mutable_data_ptr<double>() : nullptr),
              "FID: the eigenproblem did not converge");
  return {values, rows.t()};
}

constexpr double kEpsilon = std::numeric_limits<double>::epsilon();

/// F with F Fᵀ = covariance. It has no column for a direction without variance, where the square
/// root would turn a rounding error of 1e-16 into one of 1e-8.
at::Tensor factor_of(const Gaussian& gaussian) {
  const int64_t size = gaussian.covariance.size(0);
  const double noise = static_cast<double>(size) * kEpsilon;
  // Each feature is in its own units, so that a large one does not make noise of the others.
  const at::Tensor spreads = gaussian.covariance.diagonal().sqrt().unsqueeze(1);
  const at::Tensor units = spreads.masked_fill(spreads.eq(0), 1);
  const at::Tensor correlation = gaussian.covariance.div(units).div_(units.t());
  if (gaussian.count > size && uses_lapack()) {
    auto [factor, failure] = at::linalg_cholesky_ex(correlation);  // several times faster
    if (failure.item<int>() == 0 && factor.diagonal().square().gt(noise).all().item<bool>())
      return factor.mul_(spreads);
  }
  const auto [values, vectors] = eigenproblem(correlation, /*with_vectors=*/true);
  const int64_t first =
      size - std::min(gaussian.count - 1, values.gt(values[-1].mul(noise)).sum().item<int64_t>());
  return vectors.slice(1, first).mul(values.slice(0, first).sqrt()).mul_(spreads);
}

double sum_of_singular_values(const at::Tensor& matrix) {
  if (matrix.numel() == 0) return 0;
  if (uses_lapack()) return at::linalg_svdvals(matrix).sum().item<double>();
  // With either sign, they are the eigenvalues of [[0, M], [Mᵀ, 0]].
  const int64_t rows = matrix.size(0);
  const at::Tensor upper = matrix.new_zeros({rows + matrix.size(1), rows + matrix.size(1)});
  upper.slice(0, 0, rows).slice(1, rows).copy_(matrix);
  const at::Tensor values = std::get<0>(eigenproblem(upper.add(upper.t()), /*with_vectors=*/false));
  return values.abs().sum().item<double>() / 2;
}

}  // namespace

double frechet_distance(const at::Tensor& moments, const at::Tensor& other) {
  constexpr double kMostRelativeError = 1e-6;
  Gaussian fewer(moments);
  Gaussian more(other);
  if (more.count < fewer.count) std::swap(fewer, more);
  const double rest = fewer.mean.sub(more.mean)
                          .square()
                          .sum()
                          .add(fewer.covariance.trace())
                          .add(more.covariance.trace())
                          .item<double>();
  const at::Tensor factor = factor_of(fewer);
  if (factor.numel() == 0) return rest;
  detail::allow_interrupt();

  // Fᵀ Σ₂ F is symmetric, and has the eigenvalues of Σ₁ Σ₂ that are not 0.
  const at::Tensor product = factor.t().mm(more.covariance.mm(factor));
  const at::Tensor values = std::get<0>(eigenproblem(product, /*with_vectors=*/false)).clamp_min(0);
  const double root_trace = values.sqrt().sum().item<double>();
  // They are known to the last digit of the largest, which may leave little of the small ones.
  const double doubt = values.add(values[-1], kEpsilon).sqrt().sum().item<double>() - root_trace;
  if (2 * doubt < kMostRelativeError * (rest - (2 * root_trace))) return rest - (2 * root_trace);
  detail::allow_interrupt();
  return std::max(rest - (2 * sum_of_singular_values(factor.t().mm(factor_of(more)))), 0.0);
}

}  // namespace devmetrics::ops
