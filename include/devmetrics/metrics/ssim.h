#pragma once

#include "devmetrics/metrics/image_metric.h"

namespace devmetrics {

namespace ops {
class Ssim;
}

namespace metrics {

struct SSIMOptions {
  /// The span of possible values. Unset, it is 1 for floats and 255 for uint8.
  std::optional<double> data_range{};
  PerAxis<int64_t> kernel_size = 11;
  PerAxis<double> sigma = 1.5;
  double k1 = 0.01;
  double k2 = 0.03;
  bool gaussian = true;  ///< Otherwise a box.
  int64_t ndims = 2;     ///< 2 for (B, C, H, W), 3 for (B, C, D, H, W).
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};

  static void fields(auto& self, auto visit) {
    visit("data_range", self.data_range);
    visit("kernel_size", self.kernel_size);
    visit("sigma", self.sigma);
    visit("k1", self.k1);
    visit("k2", self.k2);
    visit("gaussian", self.gaussian);
    visit("ndims", self.ndims);
  }
};

/// Structural similarity (Wang et al., 2004): the mean over images of each image's mean over its
/// channels and pixels, with reflected borders.
class DEVMETRICS_API SSIM final : public ScalarMetric<SSIM, SSIMOptions, detail::ImageMetric> {
 public:
  explicit SSIM(const Options& options = {});

 private:
  void check(const Batch& batch) const override;
  void accumulate(const Batch& batch, State& state) const override;

  std::shared_ptr<const ops::Ssim> op_;
};

}  // namespace metrics
}  // namespace devmetrics
