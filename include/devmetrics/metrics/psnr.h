#pragma once

#include "devmetrics/metrics/image_metric.h"

namespace devmetrics {

namespace ops {
class Psnr;
}

namespace metrics {

/// Peak signal-to-noise ratio: the mean over images of 10 log10(data_range² / MSE), in decibels.
/// Inputs are (B, ...). Identical images give infinity.
class DEVMETRICS_API PSNR final : public MetricOf<PSNR, PSNROptions, detail::ImageMetric> {
 public:
  explicit PSNR(const Options& options = {});

 private:
  void check(const Batch& batch) const override;
  void accumulate(const Batch& batch, State& state) const override;
  at::Tensor finish(const State& state) const override;

  Slot infinite_;
  std::shared_ptr<const ops::Psnr> op_;
};

}  // namespace metrics
}  // namespace devmetrics
