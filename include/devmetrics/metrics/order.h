#pragma once

#include "devmetrics/metrics/order_metric.h"
#include "devmetrics/metrics/plain_options.h"

namespace devmetrics::metrics {

struct KendallOptions {
  std::string variant = "b";  ///< Or "c".
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};

  static void fields(auto& self, auto visit) { visit("variant", self.variant); }
};

/// The median of |y - y_pred|.
class DEVMETRICS_API MedianAbsoluteError final
    : public MetricOf<MedianAbsoluteError, PlainOptions, detail::OrderMetric> {
 public:
  explicit MedianAbsoluteError(const Options& options = {});

 private:
  at::Tensor of_all(const at::Tensor& y_pred, const at::Tensor& y) const override;
};

/// 100 times the median of |y - y_pred| / |y|.
class DEVMETRICS_API MedianAbsolutePercentageError final
    : public MetricOf<MedianAbsolutePercentageError, PlainOptions, detail::OrderMetric> {
 public:
  explicit MedianAbsolutePercentageError(const Options& options = {});

 private:
  at::Tensor of_all(const at::Tensor& y_pred, const at::Tensor& y) const override;
};

/// The median of |y - y_pred| / |y - mean y|.
class DEVMETRICS_API MedianRelativeAbsoluteError final
    : public MetricOf<MedianRelativeAbsoluteError, PlainOptions, detail::OrderMetric> {
 public:
  explicit MedianRelativeAbsoluteError(const Options& options = {});

 private:
  at::Tensor of_all(const at::Tensor& y_pred, const at::Tensor& y) const override;
};

/// The geometric mean of |y - y_pred| / |y - mean y|.
class DEVMETRICS_API GeometricMeanRelativeAbsoluteError final
    : public MetricOf<GeometricMeanRelativeAbsoluteError, PlainOptions, detail::OrderMetric> {
 public:
  explicit GeometricMeanRelativeAbsoluteError(const Options& options = {});

 private:
  at::Tensor of_all(const at::Tensor& y_pred, const at::Tensor& y) const override;
};

/// The correlation of ranks, with ties sharing their mean rank.
class DEVMETRICS_API SpearmanRankCorrelation final
    : public MetricOf<SpearmanRankCorrelation, PlainOptions, detail::OrderMetric> {
 public:
  explicit SpearmanRankCorrelation(const Options& options = {});

 private:
  at::Tensor of_all(const at::Tensor& y_pred, const at::Tensor& y) const override;
};

/// Kendall's tau-b, or Stuart's tau-c.
class DEVMETRICS_API KendallRankCorrelation final
    : public MetricOf<KendallRankCorrelation, KendallOptions, detail::OrderMetric> {
 public:
  explicit KendallRankCorrelation(const Options& options = {});

 private:
  at::Tensor of_all(const at::Tensor& y_pred, const at::Tensor& y) const override;
};

}  // namespace devmetrics::metrics
