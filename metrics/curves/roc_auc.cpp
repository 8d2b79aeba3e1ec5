#include "devmetrics/metrics/curves.h"
#include "ops/ranking.h"

namespace devmetrics::metrics {

ROC_AUC::ROC_AUC(const Options& options)
    : MetricOf("ROC_AUC", options, detail::Labels::of(options),
               detail::Binning{options.bins, options.score_range}, options.average) {}

double ROC_AUC::score(const ops::Curve& curve) const { return curve.area_under_roc(); }

}  // namespace devmetrics::metrics
