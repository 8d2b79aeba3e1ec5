#pragma once

#include "devmetrics/definition.h"
#include "devmetrics/image_options.h"

namespace devmetrics::metrics {

/// Structural similarity (Wang et al., 2004): the mean over images of each image's mean over its
/// channels and unmasked pixels.
class DEVMETRICS_API SSIM final
    : public MetricOf<SSIM, SSIMOptions, detail::Defined<SampleMetric>> {
 public:
  explicit SSIM(const Options& options = {});
};

}  // namespace devmetrics::metrics
