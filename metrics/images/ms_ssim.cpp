#include "metrics/images/ms_ssim.h"

#include "metrics/images/halve.h"

namespace devmetrics::ops {

at::Tensor ms_ssim_scores(
    const MsSsimSpec& spec, ImagePair pair,
    c10::function_ref<at::Tensor(const SsimSpec&, const ImagePair&)> channel_sums) {
  SsimSpec scale = static_cast<const SsimSpec&>(spec);
  at::Tensor product;
  for (size_t i = 0; i < spec.weights.size(); ++i) {
    if (i > 0) pair = halved(pair, spec.odd_side);
    if (spec.weights[i] == 0 && i > 0) continue;
    const bool is_last = i + 1 == spec.weights.size();
    scale.without_luminance = !is_last;
    scale.border = is_last ? spec.last_border : spec.border;
    const at::Tensor sums = channel_sums(scale, pair);
    at::Tensor means = sums.select(2, kSum).div(sums.select(2, kTerms).detach());
    if (!spec.per_channel) means = means.mean(1, /*keepdim=*/true);
    // A power of 0 would turn the NaN of a bad input into 1.
    const at::Tensor factor =
        spec.weights[i] == 0 ? means.mul(0).add(1) : means.relu().pow(spec.weights[i]);
    product = i == 0 ? factor : product.mul(factor);
  }
  return product.mean(1);
}

void MsSsim::add(const ImagePair& pair, const ImageTally& tally) const {
  at::Tensor finest;
  const at::Tensor scores =
      ms_ssim_scores(spec_, pair, [&](const SsimSpec& scale, const ImagePair& images) {
        at::Tensor sums = Ssim(scale).channel_sums(images);
        if (!finest.defined()) finest = sums;
        return sums;
      });
  tally.add(pair, {.data_range = pair.data_range},
            stack_sums(scores, scores.new_ones({}), finest.select(2, kYMin).min(),
                       finest.select(2, kYMax).max()));
}

}  // namespace devmetrics::ops
