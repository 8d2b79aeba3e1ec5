#include "ops/ssim_aten.h"

#include <ATen/TensorOperators.h>
#include <ATen/ops/cat.h>

namespace devmetrics::ops {
namespace {

/// Shifted slices instead of a convolution, which a device may run in TF32.
at::Tensor filter_along(at::Tensor signal, int64_t dim, const kernels::Axis& axis,
                        const at::Tensor& taps) {
  if (axis.taps == 1) return signal;
  const int64_t pad = axis.padding;
  signal = at::cat({signal.narrow(dim, 1, pad).flip(dim), signal,
                    signal.narrow(dim, axis.size - 1 - pad, pad).flip(dim)},
                   dim);
  at::Tensor sum = signal.narrow(dim, 0, axis.outputs()) * taps[0];
  for (int k = 1; k < axis.taps; ++k) sum.addcmul_(signal.narrow(dim, k, axis.outputs()), taps[k]);
  return sum;
}

}  // namespace

at::Tensor ssim_map_aten(const at::Tensor& y_pred, const at::Tensor& y, const at::Tensor& taps,
                         const kernels::SsimProblem& problem) {
  const at::Tensor target = y.to(taps.scalar_type());
  std::vector<int64_t> spatial{-1, -2};
  if (y.dim() == 5) spatial.push_back(-3);
  const at::Tensor centre = target.detach().mean(spatial, /*keepdim=*/true);
  const at::Tensor d = (y_pred.to(taps.scalar_type()) - target) * problem.scale;
  const at::Tensor s = ((target - centre) * (2 * problem.scale)) + d;

  const std::array axis_taps{taps, taps.slice(0, problem.depth.taps),
                             taps.slice(0, problem.depth.taps + problem.height.taps)};
  const auto filter = [&](const at::Tensor& signal) {
    at::Tensor filtered = filter_along(signal, -1, problem.width, axis_taps[2]);
    filtered = filter_along(filtered, -2, problem.height, axis_taps[1]);
    return filter_along(filtered, -3, problem.depth, axis_taps[0]);
  };
  const at::Tensor s_mean = filter(s);
  const at::Tensor d_squared = filter(d).square();
  const at::Tensor contrast = (filter(s.square()) - s_mean.square()).clamp_min(0) + problem.c2;
  const at::Tensor d_variance = (filter(d.square()) - d_squared).clamp_min(0);
  const at::Tensor luminance = (s_mean + (centre * (2 * problem.scale))).square() + problem.c1;
  return ((luminance - d_squared) / (luminance + d_squared)) *
         ((contrast - d_variance) / (contrast + d_variance));
}

}  // namespace devmetrics::ops
