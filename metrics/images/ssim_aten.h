#pragma once

#include <ATen/TensorOperators.h>
#include <ATen/core/Tensor.h>

#include <array>

#include "kernels/common/ssim.h"
#include "kernels/common/ssim_formula.h"

namespace devmetrics::ops {

/// SSIM from ops that any device has, and none that waits. The images have the dtype of the
/// problem's taps, which are the only memory of `problem` that is used. The mask is of pixels, or
/// is undefined.
class SsimAten {
 public:
  SsimAten(const at::Tensor& y_pred, const at::Tensor& y, const at::Tensor& mask,
           const kernels::SsimProblem& problem);

  at::Tensor map() const;

  /// Those of y_pred and y, given that of the map.
  std::array<at::Tensor, 2> gradients(const at::Tensor& upstream) const;

 private:
  struct Clamp {
    static at::Tensor at_zero(const at::Tensor& values) { return values.clamp_min(0); }
  };

  kernels::SsimTerms<at::Tensor, Clamp> terms() const;
  std::vector<double> taps(int first, int count) const;
  at::Tensor filter(at::Tensor signal, const at::Tensor& zero, bool transposed) const;

  const kernels::SsimProblem& problem_;
  at::Tensor centre_;
  kernels::PixelPair<at::Tensor> pixels_;
};

}  // namespace devmetrics::ops
