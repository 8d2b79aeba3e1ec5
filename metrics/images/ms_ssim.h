#pragma once

#include <c10/util/FunctionRef.h>

#include "metrics/images/ssim.h"

namespace devmetrics::ops {

struct MsSsimResult {
  at::Tensor scores;
  at::Tensor
      terms;  ///< 1, or 0 for an image whose mask leaves a scale with no window. It scores 0.
};

/// For each image. `channel_sums` does for one scale what Ssim::channel_sums does; the result
/// is differentiable if that is.
MsSsimResult ms_ssim_scores(
    const MsSsimSpec& spec, const ImagePair& pair,
    c10::function_ref<at::Tensor(const SsimSpec&, const ImagePair&)> channel_sums);

/// As Ssim, on pairs that passed check_ms_ssim.
class MsSsim {
 public:
  explicit MsSsim(MsSsimSpec spec) : spec_(std::move(spec)) {}

  const MsSsimSpec& spec() const { return spec_; }

  void add(const ImagePair& pair, const ImageTally& tally) const;

 private:
  MsSsimSpec spec_;
};

}  // namespace devmetrics::ops
