#include "metrics/images/ms_ssim.h"

#include "metrics/images/halve.h"

namespace devmetrics::ops {

MsSsimResult ms_ssim_scores(
    const MsSsimSpec& spec, ImagePair pair,
    c10::function_ref<at::Tensor(const SsimSpec&, const ImagePair&)> channel_sums) {
  SsimSpec scale = static_cast<const SsimSpec&>(spec);
  at::Tensor product;
  at::Tensor lacks_windows;  // with a mask, for each column of the product
  for (size_t i = 0; i < spec.weights.size(); ++i) {
    if (i > 0) pair = halved(pair, spec.odd_side);
    if (spec.weights[i] == 0 && i > 0) continue;
    const bool is_last = i + 1 == spec.weights.size();
    scale.without_luminance = !is_last;
    scale.border = is_last ? spec.last_border : spec.border;
    at::Tensor sums = channel_sums(scale, pair);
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
  }
  if (!lacks_windows.defined()) return {product.mean(1), product.new_ones({})};
  const at::Tensor channels = lacks_windows.eq(0).sum(1);
  return {product.masked_fill(lacks_windows, 0).sum(1).div(channels.clamp_min(1)),
          channels.clamp_max(1)};
}

void MsSsim::add(const ImagePair& pair, const ImageTally& tally) const {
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
