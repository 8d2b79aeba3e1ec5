#pragma once

#include "devmetrics/definition.h"
#include "devmetrics/image_options.h"

namespace devmetrics::metrics {

/// Multi-scale structural similarity (Wang et al., 2003), as a mean over images.
// NOLINTNEXTLINE(readability-identifier-naming): the name that users know
class DEVMETRICS_API MS_SSIM final
    : public MetricOf<MS_SSIM, MSSSIMOptions, detail::Defined<SampleMetric>> {
 public:
  explicit MS_SSIM(const Options& options = {});
};

}  // namespace devmetrics::metrics
