#include "metrics/images/ssim_aten.h"

#include <ATen/ops/cat.h>

namespace devmetrics::ops {
namespace {

/// `zero` has a value for each channel, to stand for a zero outside the image.
at::Tensor padded(const at::Tensor& signal, int64_t dim, const kernels::Axis& axis,
                  const at::Tensor& zero) {
  const int64_t pad = axis.padding;
  if (pad == 0) return signal;
  if (axis.mirrors) {
    return at::cat({signal.narrow(dim, 1, pad).flip(dim), signal,
                    signal.narrow(dim, axis.size - 1 - pad, pad).flip(dim)},
                   dim);
  }
  std::vector<int64_t> shape = signal.sizes().vec();
  shape[shape.size() + dim] = pad;
  return at::cat({zero.expand(shape), signal, zero.expand(shape)}, dim);
}

at::Tensor with_edges_times(double factor, const at::Tensor& signal, int64_t dim) {
  return at::cat(
      {signal.slice(dim, 0, 1) * factor, signal.slice(dim, 1, -1), signal.slice(dim, -1) * factor},
      dim);
}

/// Shifted slices instead of a convolution, which a device may run in TF32.
at::Tensor filter_along(const at::Tensor& signal, int64_t dim, const kernels::Axis& axis,
                        const std::vector<double>& taps, const at::Tensor& zero) {
  const at::Tensor wide = padded(signal, dim, axis, zero);
  at::Tensor sum = wide.narrow(dim, 0, axis.outputs()) * taps[0];
  for (int k = 1; k < axis.taps; ++k) sum.add_(wide.narrow(dim, k, axis.outputs()), taps[k]);
  return sum;
}

at::Tensor mean_pixel(const at::Tensor& y, const at::Tensor& mask) {
  const at::DimVector axes = y.dim() == 5 ? at::DimVector{2, 3, 4} : at::DimVector{2, 3};
  if (!mask.defined()) return y.mean(axes, /*keepdim=*/true);
  const at::Tensor kept = mask.ne(0);
  return y.where(kept, 0).sum(axes, /*keepdim=*/true) /
         kept.sum(axes, /*keepdim=*/true).clamp_min(1);
}

}  // namespace

SsimAten::SsimAten(const at::Tensor& y_pred, const at::Tensor& y, const at::Tensor& mask,
                   const kernels::SsimProblem& problem)
    : problem_(problem),
      centre_(mean_pixel(y, mask)),
      pixels_(kernels::PixelPair<at::Tensor>::of(y_pred, y, centre_, problem.scale)) {}

std::vector<double> SsimAten::taps(int first, int count) const {
  const auto widened = [&](const auto* all) {
    return std::vector<double>(all + first, all + first + count);
  };
  return problem_.in_double ? widened(static_cast<const double*>(problem_.taps))
                            : widened(static_cast<const float*>(problem_.taps));
}

at::Tensor SsimAten::filter(at::Tensor signal, const at::Tensor& zero, bool transposed) const {
  int first_tap = 0;
  int64_t dim = -3;
  for (const kernels::Axis& axis : {problem_.depth, problem_.height, problem_.width}) {
    const std::vector<double> taps = this->taps(first_tap, axis.taps);
    if (axis.taps > 1 && transposed && axis.mirrors) {
      signal = with_edges_times(
          0.5, filter_along(with_edges_times(2, signal, dim), dim, axis, taps, zero), dim);
    } else if (axis.taps > 1) {
      signal = filter_along(signal, dim, transposed ? axis.transposed() : axis, taps, zero);
    }
    first_tap += axis.taps;
    ++dim;
  }
  return signal;
}

kernels::SsimTerms<at::Tensor, SsimAten::Clamp> SsimAten::terms() const {
  const auto mean = [&](const at::Tensor& signal, const at::Tensor& zero) {
    return filter(signal, zero, /*transposed=*/false);
  };
  const auto& [s, d] = pixels_;
  const at::Tensor s_offset = centre_ * (2 * problem_.scale);
  const at::Tensor zero = s.new_zeros({});
  const kernels::Moments<at::Tensor> moments{mean(s, -s_offset), mean(d, zero),
                                             mean(s * s, s_offset * s_offset), mean(d * d, zero)};
  return {moments, kernels::SsimConstants<at::Tensor, double>{s_offset, problem_.c1, problem_.c2}};
}

at::Tensor SsimAten::map() const { return terms().ssim(); }

std::array<at::Tensor, 2> SsimAten::gradients(const at::Tensor& upstream) const {
  const auto back = [&](const at::Tensor& slope) {
    return filter(slope, slope.new_zeros({}), /*transposed=*/true);
  };
  const kernels::Moments<at::Tensor> slopes = terms().slopes(upstream);
  const auto [s, d] =
      pixels_.gradient({back(slopes.s), back(slopes.d), back(slopes.ss), back(slopes.dd)});
  return {(s + d) * problem_.scale, (s - d) * problem_.scale};
}

}  // namespace devmetrics::ops
