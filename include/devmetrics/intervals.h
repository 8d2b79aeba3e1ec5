#pragma once

#include "devmetrics/definition.h"

namespace devmetrics::metrics {

struct IntervalOptions {
  std::shared_ptr<const Metric> base_metric{};  ///< Its class and options are used, not its data.
  double confidence = 0.95;
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};

  static void fields(auto& self, auto visit) { visit("confidence", self.confidence); }
};

/// A value and its confidence interval. Each has the shape of the metric's value.
struct Estimate {
  explicit Estimate(const at::Tensor& rows) : value(rows[0]), low(rows[1]), high(rows[2]) {}

  at::Tensor value;
  at::Tensor low;
  at::Tensor high;
};

/// The first model's value minus the second's, with the two-sided p-value for no difference.
struct Comparison : Estimate {
  explicit Comparison(const at::Tensor& rows) : Estimate(rows), p_value(rows[3]) {}

  at::Tensor p_value;
};

/// The value of base_metric with its confidence interval. In update(), samples with the same id are
/// one cluster. For an interval on each group, make this the base_metric of a SubgroupMetric.
class DEVMETRICS_API Interval final
    : public MetricOf<Interval, IntervalOptions, detail::Defined<Metric>, Estimate> {
 public:
  explicit Interval(const Options& options);
  explicit Interval(const Metric& metric, double confidence = IntervalOptions().confidence)
      : Interval({.base_metric = metric.clone(), .confidence = confidence}) {}
};

/// The gap in base_metric between two models on the same samples, with its interval and p-value.
class DEVMETRICS_API Difference final
    : public MetricOf<Difference, IntervalOptions, detail::Defined<Metric>, Comparison> {
 public:
  explicit Difference(const Options& options);
  explicit Difference(const Metric& metric, double confidence = IntervalOptions().confidence)
      : Difference({.base_metric = metric.clone(), .confidence = confidence}) {}

  Difference& update(const at::Tensor& y_pred_a, const at::Tensor& y_pred_b,
                     const at::Tensor& y = {}, UpdateOptions options = {});
  Difference& update(const TypedBatch& a, const TypedBatch& b, UpdateOptions options = {});
};

}  // namespace devmetrics::metrics
