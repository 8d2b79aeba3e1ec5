#pragma once

#include <array>
#include <memory>

#include "kernels/common/ssim.h"
#include "metrics/images/image_checks.h"
#include "metrics/images/image_tally.h"
#include "metrics/images/ssim_window.h"

namespace devmetrics::ops {

/// SSIM on pairs that passed check_ssim and are not empty, whose device is the current one. None of
/// it is recorded by autograd.
class Ssim {
 public:
  explicit Ssim(SsimSpec spec) : spec_(std::move(spec)), window_(spec_.kernel_size, spec_.sigma) {}

  const SsimSpec& spec() const { return spec_; }

  void add(const ImagePair& pair, const ImageTally& tally) const;

  /// (B, C, kSumColumns)
  at::Tensor channel_sums(const ImagePair& pair) const;

  /// For a pair that an accelerator's kernels can read.
  TileSums tile_sums(const ImagePair& pair) const;

  /// The mean of the images' scores, for such a pair with no mask. `dtype` is float32 or float64.
  at::Tensor mean_on_device(const ImagePair& pair, at::ScalarType dtype) const;

  /// In float32 or float64, as it was computed; so are the gradients.
  at::Tensor map(const ImagePair& pair) const;

  /// Those of y_pred and y, where wanted, for a pair without luma. `upstream` broadcasts to the
  /// map; but if it has no dimensions, it is the gradient of the map's mean.
  std::array<at::Tensor, 2> gradients(const ImagePair& pair, const at::Tensor& upstream,
                                      std::array<bool, 2> wanted) const;

 private:
  class Run;

  SsimSpec spec_;
  SsimWindow window_;
};

/// Of the map of a checked pair.
std::vector<c10::SymInt> map_shape(const SsimSpec& spec, const ImagePair& pair);

}  // namespace devmetrics::ops
