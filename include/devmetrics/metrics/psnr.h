#pragma once

#include "devmetrics/metrics/image_metric.h"

namespace devmetrics::metrics {

struct PSNROptions {
  /// The span of possible values. Unset, it is 1 for floats and 255 for uint8.
  std::optional<double> data_range{};
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};

  static void fields(auto& self, auto visit) { visit("data_range", self.data_range); }
};

/// Peak signal-to-noise ratio: the mean over images of 10 log10(data_range² / MSE), in decibels.
/// Inputs are (B, ...). Identical images give infinity.
class DEVMETRICS_API PSNR final : public ScalarMetric<PSNR, PSNROptions, detail::ImageMetric> {
 public:
  explicit PSNR(const Options& options = {});

 private:
  void check(const Batch& batch) const override;
  void accumulate(const Batch& batch, State& state) const override;
};

}  // namespace devmetrics::metrics
