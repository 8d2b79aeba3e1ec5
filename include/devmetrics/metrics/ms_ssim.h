#pragma once

#include "devmetrics/metrics/image_metric.h"

namespace devmetrics {

namespace ops {
class MsSsim;
}

namespace metrics {

/// Multi-scale structural similarity (Wang et al., 2003), as a mean over images.
// NOLINTNEXTLINE(readability-identifier-naming): the name that users know
class DEVMETRICS_API MS_SSIM final : public MetricOf<MS_SSIM, MSSSIMOptions, detail::ImageMetric> {
 public:
  explicit MS_SSIM(const Options& options = {});

 private:
  void check(const Batch& batch) const override;
  void accumulate(const Batch& batch, State& state) const override;

  std::shared_ptr<const ops::MsSsim> op_;
};

}  // namespace metrics
}  // namespace devmetrics
