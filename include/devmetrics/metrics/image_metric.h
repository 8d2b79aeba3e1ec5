#pragma once

#include "devmetrics/metric.h"

namespace devmetrics {

namespace ops {
struct ImageTally;
}

namespace metrics::detail {

/// The state of a metric that is the mean of one score for each image.
class DEVMETRICS_API ImageMetric : public Metric {
 protected:
  ImageMetric(std::string name, Settings settings, const Placement& placement);

  ops::ImageTally tally(State& state) const;

 private:
  at::Tensor finish(const State& state) const final;

  Slot total_;
  Slot not_finite_;
  Slot range_exceeded_;
};

}  // namespace metrics::detail
}  // namespace devmetrics
