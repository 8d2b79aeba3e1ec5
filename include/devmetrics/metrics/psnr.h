#pragma once

#include "devmetrics/definition.h"
#include "devmetrics/image_options.h"

namespace devmetrics::metrics {

/// Peak signal-to-noise ratio: the mean over images of 10 log10(data_range² / MSE), in decibels.
/// Inputs are (B, ...). Identical images give infinity.
class DEVMETRICS_API PSNR final
    : public MetricOf<PSNR, PSNROptions, detail::Defined<SampleMetric>> {
 public:
  explicit PSNR(const Options& options = {});
};

}  // namespace devmetrics::metrics
