#pragma once

#include "devmetrics/image_options.h"
#include "devmetrics/sample_metric.h"

namespace devmetrics {

namespace ops {
struct ImageTally;
}

namespace metrics::detail {

/// The state of a metric that scores each image.
class DEVMETRICS_API ImageMetric : public SampleMetric {
 protected:
  ImageMetric(std::string name, Settings settings, const Placement& placement);

  ops::ImageTally tally(const Batch& batch, State& state) const;

 private:
  Slot not_finite_;
  Slot range_exceeded_;
};

}  // namespace metrics::detail
}  // namespace devmetrics
