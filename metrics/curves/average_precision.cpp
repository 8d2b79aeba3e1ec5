#include "devmetrics/metrics/curves.h"
#include "ops/ranking.h"

namespace devmetrics::metrics {

AveragePrecision::AveragePrecision(const Options& options)
    : MetricOf("AveragePrecision", options, detail::Labels::of(options),
               detail::Binning{options.bins, options.score_range}, options.average) {}

double AveragePrecision::score(const ops::Curve& curve) const { return curve.average_precision(); }

}  // namespace devmetrics::metrics
