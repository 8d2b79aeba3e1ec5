#include "metrics/images/ms_ssim.h"

#include "metrics/images/halve.h"

namespace devmetrics::ops {

namespace {

/// Calls `use(index, scale, pair)` for each scale that has a weight, and for the finest anyway.
template <class Use>
void for_each_scale(const MsSsimSpec& spec, ImagePair pair, Use use) {
  SsimSpec scale = static_cast<const SsimSpec&>(spec);
  for (size_t i = 0; i < spec.weights.size(); ++i) {
    if (i > 0) pair = halved(pair, spec.odd_side);
    if (spec.weights[i] == 0 && i > 0) continue;
    const bool is_last = i + 1 == spec.weights.size();
    scale.without_luminance = !is_last;
    scale.border = is_last ? spec.last_border : spec.border;
    use(i, scale, pair);
  }
}

/// A row of sums for each image, by an accelerator's kernels.
at::Tensor scores_on_device(const MsSsimSpec& spec, const ImagePair& pair) {
  const int64_t images = pair.y.size(0);
  at::Tensor sums = pair.y.new_empty({images, kSumColumns}, at::kDouble);
  kernels::ScalesFold fold{
      .images = images,
      .products = spec.per_channel && pair.luma == LumaKind::kNone ? pair.y.size(1) : 1,
      .sums = static_cast<kernels::ImageSum*>(sums.mutable_data_ptr()),
      .count = 0,
      .scales = {}};
  std::vector<TileSums> scales;
  for_each_scale(spec, pair, [&](size_t i, const SsimSpec& scale, const ImagePair& halves) {
    const TileSums& tiles = scales.emplace_back(Ssim(scale).tile_sums(halves));
    fold.scales[fold.count++] = {tiles.data(), tiles.size() / images, spec.weights[i]};
  });
  DeviceLaunch(pair.y.device(), pair.op).run(&kernels::DeviceKernels::fold_scales, fold);
  return sums;
}

}  // namespace

MsSsimResult ms_ssim_scores(
    const MsSsimSpec& spec, const ImagePair& pair,
    c10::function_ref<at::Tensor(const SsimSpec&, const ImagePair&)> channel_sums) {
  at::Tensor product;
  at::Tensor lacks_windows;  // with a mask, for each column of the product
  for_each_scale(spec, pair, [&](size_t i, const SsimSpec& scale, const ImagePair& halves) {
    at::Tensor sums = channel_sums(scale, halves);
    if (!spec.per_channel) sums = sums.sum(1, /*keepdim=*/true);
    const at::Tensor terms = sums.select(2, kTerms).detach();
    at::Tensor means = sums.select(2, kSum).div(pair.mask.defined() ? terms.clamp_min(1) : terms);
    if (pair.mask.defined()) {
      lacks_windows = i == 0 ? terms.eq(0) : lacks_windows.bitwise_or(terms.eq(0));
      means = means.masked_fill(lacks_windows, 1);
    }
    // A power of 0 would turn the NaN of a bad input into 1.
    const at::Tensor factor =
        spec.weights[i] == 0 ? means.mul(0).add(1) : means.relu().pow(spec.weights[i]);
    product = i == 0 ? factor : product.mul(factor);
  });
  if (!lacks_windows.defined()) return {product.mean(1), product.new_ones({})};
  const at::Tensor channels = lacks_windows.eq(0).sum(1);
  return {product.masked_fill(lacks_windows, 0).sum(1).div(channels.clamp_min(1)),
          channels.clamp_max(1)};
}

void MsSsim::add(const ImagePair& pair, const ImageTally& tally) const {
  if (!pair.y.is_cpu() && pair.can_fuse() &&
      spec_.weights.size() <= kernels::ScalesFold::kMostScales)
    return tally.add(pair, {.data_range = pair.data_range}, scores_on_device(spec_, pair));
  at::Tensor finest;
  const auto [scores, terms] =
      ms_ssim_scores(spec_, pair, [&](const SsimSpec& scale, const ImagePair& images) {
        at::Tensor sums = Ssim(scale).channel_sums(images);
        if (!finest.defined()) finest = sums;
        return sums;
      });
  tally.add(pair, {.data_range = pair.data_range},
            stack_sums(scores, terms, least_of_rows(finest.select(2, kYMin)),
                       greatest_of_rows(finest.select(2, kYMax))));
}

}  // namespace devmetrics::ops
