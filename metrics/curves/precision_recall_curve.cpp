#include <ATen/ops/from_blob.h>
#include "devmetrics/metrics/curves.h"
#include "ops/ranking.h"

namespace devmetrics::metrics {

PrecisionRecallCurve::PrecisionRecallCurve(const Options& options)
    : MetricOf("PrecisionRecallCurve", options, detail::Labels::of(options),
               detail::Binning{options.bins, options.score_range}) {}

at::Tensor PrecisionRecallCurve::finish(const State& state) const {
  const ops::Curve all = binary_curve(state);
  std::vector<double> points{1, 0, HUGE_VAL};
  all.for_each_point([&](const ops::CurvePoint& point) {
    points.insert(points.end(), {point.positives / (point.positives + point.negatives),
                                 point.positives / all.positives(), point.threshold});
  });
  return at::from_blob(points.data(), {std::ssize(points) / 3, 3}, at::kDouble)
      .flip(0)
      .t()
      .contiguous();
}

}  // namespace devmetrics::metrics
