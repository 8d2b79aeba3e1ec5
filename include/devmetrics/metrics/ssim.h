#pragma once

#include "devmetrics/metrics/image_metric.h"

namespace devmetrics {

namespace ops {
class Ssim;
}

namespace metrics {

/// Structural similarity (Wang et al., 2004): the mean over images of each image's mean over its
/// channels and unmasked pixels.
class DEVMETRICS_API SSIM final : public MetricOf<SSIM, SSIMOptions, detail::ImageMetric> {
 public:
  explicit SSIM(const Options& options = {});

 private:
  void check(const Batch& batch) const override;
  void accumulate(const Batch& batch, State& state) const override;

  std::shared_ptr<const ops::Ssim> op_;
};

}  // namespace metrics
}  // namespace devmetrics
