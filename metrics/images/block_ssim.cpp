#include "metrics/images/block_ssim.h"

#include <ATen/ops/avg_pool2d.h>

#include "kernels/cpu/launch.h"
#include "ops/sum.h"

namespace devmetrics::ops {
namespace {

using Blocks = kernels::BlockSsimProblem;

/// ffmpeg's c1 and c2, for a window's sums. Its c1 is 64 times smaller than the paper's, and for
/// integer pixels it rounds both.
std::array<double, 2> block_constants(const SsimSpec& spec, double data_range) {
  const auto constant = [&](double k, int factor) {
    const double exact = k * k * data_range * data_range * Blocks::kPixels * factor;
    return data_range >= UINT8_MAX && exact >= 1 ? std::round(exact) : exact;
  };
  return {constant(spec.k1, 1),
          constant(spec.k2, Blocks::kPixels - (spec.sample_covariance ? 1 : 0))};
}

/// The pixel that stands for each window.
at::Tensor at_block_centres(at::Tensor pixels) {
  for (const int64_t dim : {2, 3})
    pixels = pixels.slice(dim, Blocks::kStep, 1 - Blocks::kStep, Blocks::kStep);
  return pixels;
}

}  // namespace

at::Tensor block_ssim_map(const SsimSpec& spec, const ImagePair& pair) {
  const auto in_units = [&](const at::Tensor& image) {
    return pair.planes(image, widest_float(image.device())).div(pair.data_range);
  };
  const auto means = [](const at::Tensor& pixels) {
    return at::avg_pool2d(pixels, Blocks::kSide, Blocks::kStep);
  };
  const at::Tensor x = in_units(pair.y_pred);
  const at::Tensor y = in_units(pair.y);
  const at::Tensor of_x = means(x);
  const at::Tensor of_y = means(y);
  const auto [c1, c2] = block_constants(spec, pair.data_range);
  const double unit = std::pow(Blocks::kPixels * pair.data_range, 2);
  const at::Tensor levels = of_x.square().add(of_y.square());
  const at::Tensor level_gap = of_x.sub(of_y).square();
  const at::Tensor variances = means(x.square().add(y.square())).sub(levels);
  const at::Tensor gap_variance = means(x.sub(y).square()).sub(level_gap);
  return level_gap.div(levels.add(c1 / unit))
      .neg()
      .add(1)
      .mul(gap_variance.div(variances.add(c2 / unit)).neg().add(1));
}

at::Tensor block_ssim_sums(const SsimSpec& spec, const ImagePair& pair) {
  ImagePair finite = pair;
  // The backward pass multiplies by the mask, which would let a NaN under it through.
  for (at::Tensor* image : {&finite.y_pred, &finite.y}) {
    if (pair.mask.defined() && pair.needs_grad() && image->is_floating_point())
      *image = image->where(pair.mask.ne(0), image->nan_to_num(0, 0, 0));
  }
  const at::Tensor terms = block_ssim_map(spec, finite).flatten(1);
  const at::Tensor y =
      at_block_centres(pair.planes(pair.y.detach(), terms.scalar_type())).flatten(1);
  const at::Tensor kept = pair.mask.defined() ? at_block_centres(pair.mask).ne(0).flatten(1)
                                              : y.new_ones({}, at::kBool).expand_as(y);
  return stack_sums(terms.where(kept, 0).sum(1), kept.sum(1),
                    least_of_rows(y.where(kept, HUGE_VAL)),
                    greatest_of_rows(y.where(kept, -HUGE_VAL)));
}

void add_block_ssim(const SsimSpec& spec, const ImagePair& pair, const ImageTally& tally) {
  const kernels::ImageScoring scoring{.data_range = pair.data_range};
  const at::Tensor& y = pair.y;
  if (!y.is_cpu() || !pair.can_fuse() || pair.mask.defined())
    return tally.add(pair, scoring, block_ssim_sums(spec, pair));
  const auto [c1, c2] = block_constants(spec, pair.data_range);
  const Blocks problem{.x = pair.view(pair.y_pred),
                       .y = pair.view(y),
                       .batch = y.size(0),
                       .channels = pair.luma == LumaKind::kNone ? y.size(1) : 1,
                       .rows = (y.size(2) / Blocks::kStep) - 1,
                       .columns = (y.size(3) / Blocks::kStep) - 1,
                       .c1 = c1,
                       .c2 = c2};
  tally.add(pair, scoring, kernels::cpu::run(problem, problem.batch));
}

}  // namespace devmetrics::ops
