#pragma once

#include "devmetrics/metrics/pairwise_metric.h"
#include "devmetrics/metrics/plain_options.h"
#include "devmetrics/metrics/row_metric.h"

namespace devmetrics::metrics {

struct MeanErrorOptions {
  bool sum_outputs = false;  ///< Divides by the samples, not by all their elements.
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};

  static void fields(auto& self, auto visit) { visit("sum_outputs", self.sum_outputs); }
};

struct DistanceOptions {
  double p = 2;  ///< The norm.
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};

  static void fields(auto& self, auto visit) { visit("p", self.p); }
};

/// The mean of (y - y_pred)² over all elements.
class DEVMETRICS_API MeanSquaredError final
    : public MetricOf<MeanSquaredError, MeanErrorOptions, detail::PairwiseMetric> {
 public:
  explicit MeanSquaredError(const Options& options = {});

 private:
  at::Tensor finish(const State& state) const override;
};

/// The square root of MeanSquaredError.
class DEVMETRICS_API RootMeanSquaredError final
    : public MetricOf<RootMeanSquaredError, MeanErrorOptions, detail::PairwiseMetric> {
 public:
  explicit RootMeanSquaredError(const Options& options = {});

 private:
  at::Tensor finish(const State& state) const override;
};

/// The mean of |y - y_pred| over all elements.
class DEVMETRICS_API MeanAbsoluteError final
    : public MetricOf<MeanAbsoluteError, MeanErrorOptions, detail::PairwiseMetric> {
 public:
  explicit MeanAbsoluteError(const Options& options = {});

 private:
  at::Tensor finish(const State& state) const override;
};

/// The sum of |y - y_pred|.
class DEVMETRICS_API ManhattanDistance final
    : public MetricOf<ManhattanDistance, PlainOptions, detail::PairwiseMetric> {
 public:
  explicit ManhattanDistance(const Options& options = {});

 private:
  at::Tensor finish(const State& state) const override;
};

/// The mean of y - y_pred.
class DEVMETRICS_API MeanError final
    : public MetricOf<MeanError, PlainOptions, detail::PairwiseMetric> {
 public:
  explicit MeanError(const Options& options = {});

 private:
  at::Tensor finish(const State& state) const override;
};

/// The largest |y - y_pred|.
class DEVMETRICS_API MaximumAbsoluteError final
    : public MetricOf<MaximumAbsoluteError, PlainOptions, detail::PairwiseMetric> {
 public:
  explicit MaximumAbsoluteError(const Options& options = {});

 private:
  at::Tensor finish(const State& state) const override;
};

/// The geometric mean of |y - y_pred|.
class DEVMETRICS_API GeometricMeanAbsoluteError final
    : public MetricOf<GeometricMeanAbsoluteError, PlainOptions, detail::PairwiseMetric> {
 public:
  explicit GeometricMeanAbsoluteError(const Options& options = {});

 private:
  at::Tensor finish(const State& state) const override;
};

/// The sum of |y - y_pred| / (|y| + |y_pred|), where 0 / 0 is 0.
class DEVMETRICS_API CanberraMetric final
    : public MetricOf<CanberraMetric, PlainOptions, detail::PairwiseMetric> {
 public:
  explicit CanberraMetric(const Options& options = {});

 private:
  at::Tensor finish(const State& state) const override;
};

/// The sum of |y - y_pred| / max(y, y_pred), where 0 / 0 is 0.
class DEVMETRICS_API WaveHedgesDistance final
    : public MetricOf<WaveHedgesDistance, PlainOptions, detail::PairwiseMetric> {
 public:
  explicit WaveHedgesDistance(const Options& options = {});

 private:
  at::Tensor finish(const State& state) const override;
};

/// The mean of 2 |y - y_pred| / (|y| + |y_pred|), where 0 / 0 is 0.
class DEVMETRICS_API FractionalAbsoluteError final
    : public MetricOf<FractionalAbsoluteError, PlainOptions, detail::PairwiseMetric> {
 public:
  explicit FractionalAbsoluteError(const Options& options = {});

 private:
  at::Tensor finish(const State& state) const override;
};

/// The mean of 2 (y - y_pred) / (y + y_pred), where 0 / 0 is 0.
class DEVMETRICS_API FractionalBias final
    : public MetricOf<FractionalBias, PlainOptions, detail::PairwiseMetric> {
 public:
  explicit FractionalBias(const Options& options = {});

 private:
  at::Tensor finish(const State& state) const override;
};

/// The mean of |y - y_pred| / |y|.
class DEVMETRICS_API MeanAbsoluteRelativeError final
    : public MetricOf<MeanAbsoluteRelativeError, PlainOptions, detail::PairwiseMetric> {
 public:
  explicit MeanAbsoluteRelativeError(const Options& options = {});

 private:
  at::Tensor finish(const State& state) const override;
};

/// The mean of |y - y_pred| / |y|, as a fraction like scikit-learn's.
class DEVMETRICS_API MeanAbsolutePercentageError final
    : public MetricOf<MeanAbsolutePercentageError, PlainOptions, detail::PairwiseMetric> {
 public:
  explicit MeanAbsolutePercentageError(const Options& options = {});

 private:
  at::Tensor finish(const State& state) const override;
};

/// The mean of (y - y_pred) / y.
class DEVMETRICS_API MeanNormalizedBias final
    : public MetricOf<MeanNormalizedBias, PlainOptions, detail::PairwiseMetric> {
 public:
  explicit MeanNormalizedBias(const Options& options = {});

 private:
  at::Tensor finish(const State& state) const override;
};

/// The mean over samples of the p-norm of y - y_pred.
class DEVMETRICS_API MeanPairwiseDistance final
    : public MetricOf<MeanPairwiseDistance, DistanceOptions, detail::RowMetric> {
 public:
  explicit MeanPairwiseDistance(const Options& options = {});

 private:
  at::Tensor of_rows(const at::Tensor& y_pred, const at::Tensor& y) const override;
};

/// The mean over samples of the cosine between y_pred and y.
class DEVMETRICS_API CosineSimilarity final
    : public MetricOf<CosineSimilarity, PlainOptions, detail::RowMetric> {
 public:
  explicit CosineSimilarity(const Options& options = {});

 private:
  at::Tensor of_rows(const at::Tensor& y_pred, const at::Tensor& y) const override;
};

}  // namespace devmetrics::metrics
