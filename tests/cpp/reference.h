#pragma once

#include <ATen/core/Tensor.h>

#include "devmetrics/metrics/ssim.h"

namespace devmetrics::testing {

/// The textbook formulas in float64, in plain loops that share nothing with the library.
double reference_ssim(const at::Tensor& y_pred, const at::Tensor& y,
                      const metrics::SSIMOptions& options);
double reference_psnr(const at::Tensor& y_pred, const at::Tensor& y, double data_range);

/// The largest error of functional::ssim's gradients against the same in float64 on the host, which
/// gradcheck holds to the truth, as a part of the largest gradient. With a random mask.
double gradient_error(const at::Tensor& y_pred, const at::Tensor& y,
                      const metrics::SSIMOptions& options);

/// Holds the arg-max, top-k, pairwise and moments kernels to plain tensor ops in float64, on one
/// seeded problem of about `size` values.
void check_streaming_kernels(uint64_t seed, int64_t size, c10::Device device);

/// A seeded problem with awkward sizes, and any dtypes and layouts.
struct RandomCase {
  /// Sides reach `longest`, though never all at once.
  RandomCase(uint64_t seed, int64_t longest, c10::Device device);

  /// Relative to the score, or to 1 if that is larger.
  double tolerance() const;
  std::string describe() const;

  metrics::SSIMOptions options;
  double data_range;
  at::Tensor y_pred;
  at::Tensor y;
};

}  // namespace devmetrics::testing
