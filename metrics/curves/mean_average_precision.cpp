#include <algorithm>
#include "devmetrics/metrics/curves.h"
#include "ops/ranking.h"

namespace devmetrics::metrics {

MeanAveragePrecision::MeanAveragePrecision(const Options& options)
    : MetricOf("MeanAveragePrecision", options, detail::Labels::of(options),
               detail::Binning{std::nullopt, {0, 1}}, options.class_mean) {
  const std::vector<double> recalls = options.rec_thresholds.value_or(std::vector{1.0});
  TORCH_CHECK_VALUE(
      !recalls.empty() && std::ranges::is_sorted(recalls) &&
          std::ranges::all_of(recalls, [](double recall) { return recall >= 0 && recall <= 1; }),
      name(), ": rec_thresholds must rise from 0 or more to at most 1, but is ",
      at::ArrayRef<double>(recalls));
}

double MeanAveragePrecision::score(const ops::Curve& curve) const {
  return curve.average_precision(options().rec_thresholds.value_or(std::vector<double>()));
}

}  // namespace devmetrics::metrics
