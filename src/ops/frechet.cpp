#include "ops/frechet.h"

#include <ATen/Context.h>
#include <ATen/ops/linalg_cholesky_ex.h>
#include <ATen/ops/linalg_eigh.h>
#include <ATen/ops/linalg_eigvalsh.h>
#include <c10/util/env.h>

#include <limits>

#include "devmetrics/interrupt.h"
#include "ops/eigen.h"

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

/// F with F Fᵀ = covariance. It has no column for a direction without variance, where the square
/// root would turn a rounding error of 1e-16 into one of 1e-8.
at::Tensor factor_of(const Gaussian& gaussian) {
  const int64_t size = gaussian.covariance.size(0);
  const double noise = static_cast<double>(size) * std::numeric_limits<double>::epsilon();
  if (gaussian.count > size && uses_lapack()) {
    auto [factor, failure] = at::linalg_cholesky_ex(gaussian.covariance);  // several times faster
    if (failure.item<int>() == 0 && factor.diagonal()
                                        .square()
                                        .gt(gaussian.covariance.diagonal().max().mul(noise))
                                        .all()
                                        .item<bool>())
      return factor;
  }
  const auto [values, vectors] = eigenproblem(gaussian.covariance, /*with_vectors=*/true);
  const int64_t first =
      size - std::min(gaussian.count - 1, values.gt(values[-1].mul(noise)).sum().item<int64_t>());
  return vectors.slice(1, first).mul(values.slice(0, first).sqrt());
}

}  // namespace

double frechet_distance(const at::Tensor& moments, const at::Tensor& other) {
  Gaussian fewer(moments);
  Gaussian more(other);
  if (more.count < fewer.count) std::swap(fewer, more);
  // Fᵀ Σ₂ F is symmetric, and has the eigenvalues of Σ₁ Σ₂ that are not 0.
  const at::Tensor factor = factor_of(fewer);
  detail::allow_interrupt();
  const at::Tensor product = factor.t().mm(more.covariance.mm(factor));
  const double root_trace = product.numel() == 0
                                ? 0
                                : std::get<0>(eigenproblem(product, /*with_vectors=*/false))
                                      .clamp_min(0)
                                      .sqrt()
                                      .sum()
                                      .item<double>();
  const at::Tensor rest = fewer.mean.sub(more.mean)
                              .square()
                              .sum()
                              .add(fewer.covariance.trace())
                              .add(more.covariance.trace());
  return std::max(rest.item<double>() - (2 * root_trace), 0.0);
}

}  // namespace devmetrics::ops
