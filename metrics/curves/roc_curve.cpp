#include <ATen/ops/from_blob.h>
#include "devmetrics/metrics/curves.h"
#include "ops/ranking.h"

namespace devmetrics::metrics {

RocCurve::RocCurve(const Options& options)
    : MetricOf("RocCurve", options, detail::Labels::of(options),
               detail::Binning{options.bins, options.score_range}) {}

at::Tensor RocCurve::finish(const State& state) const {
  const ops::Curve roc = binary_curve(state);
  std::vector<double> points{0, 0, HUGE_VAL};
  roc.for_each_point([&](const ops::CurvePoint& point) {
    points.insert(points.end(), {point.negatives / roc.negatives(),
                                 point.positives / roc.positives(), point.threshold});
  });
  return at::from_blob(points.data(), {std::ssize(points) / 3, 3}, at::kDouble)
      .t()
      .clone(at::MemoryFormat::Contiguous);
}

}  // namespace devmetrics::metrics
