// `make generate` writes this file from metrics/errors/definitions.cpp.
#pragma once

#include "devmetrics/definition.h"
#include "devmetrics/metrics/plain_options.h"

namespace devmetrics::metrics {

struct MeanErrorOptions {
  /// Divides by the samples, not by all their elements.
  bool sum_outputs = false;
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};

  static void fields(auto& self, auto visit) { visit("sum_outputs", self.sum_outputs); }
};

struct DistanceOptions {
  /// The norm.
  double p = 2;
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};

  static void fields(auto& self, auto visit) { visit("p", self.p); }
};

/// The mean of (y - y_pred)² over all elements.
class DEVMETRICS_API MeanSquaredError final
    : public MetricOf<MeanSquaredError, MeanErrorOptions, detail::Defined<Metric>> {
 public:
  explicit MeanSquaredError(const Options& options = {});
};

/// The square root of MeanSquaredError.
class DEVMETRICS_API RootMeanSquaredError final
    : public MetricOf<RootMeanSquaredError, MeanErrorOptions, detail::Defined<Metric>> {
 public:
  explicit RootMeanSquaredError(const Options& options = {});
};

/// The mean of |y - y_pred| over all elements.
class DEVMETRICS_API MeanAbsoluteError final
    : public MetricOf<MeanAbsoluteError, MeanErrorOptions, detail::Defined<Metric>> {
 public:
  explicit MeanAbsoluteError(const Options& options = {});
};

/// The sum of |y - y_pred|.
class DEVMETRICS_API ManhattanDistance final
    : public MetricOf<ManhattanDistance, PlainOptions, detail::Defined<Metric>> {
 public:
  explicit ManhattanDistance(const Options& options = {});
};

/// The mean of y - y_pred.
class DEVMETRICS_API MeanError final
    : public MetricOf<MeanError, PlainOptions, detail::Defined<Metric>> {
 public:
  explicit MeanError(const Options& options = {});
};

/// The largest |y - y_pred|.
class DEVMETRICS_API MaximumAbsoluteError final
    : public MetricOf<MaximumAbsoluteError, PlainOptions, detail::Defined<Metric>> {
 public:
  explicit MaximumAbsoluteError(const Options& options = {});
};

/// The geometric mean of |y - y_pred|.
class DEVMETRICS_API GeometricMeanAbsoluteError final
    : public MetricOf<GeometricMeanAbsoluteError, PlainOptions, detail::Defined<Metric>> {
 public:
  explicit GeometricMeanAbsoluteError(const Options& options = {});
};

/// The sum of |y - y_pred| / (|y| + |y_pred|), where 0 / 0 is 0.
class DEVMETRICS_API CanberraMetric final
    : public MetricOf<CanberraMetric, PlainOptions, detail::Defined<Metric>> {
 public:
  explicit CanberraMetric(const Options& options = {});
};

/// The sum of |y - y_pred| / max(y, y_pred), where 0 / 0 is 0.
class DEVMETRICS_API WaveHedgesDistance final
    : public MetricOf<WaveHedgesDistance, PlainOptions, detail::Defined<Metric>> {
 public:
  explicit WaveHedgesDistance(const Options& options = {});
};

/// The mean of 2 |y - y_pred| / (|y| + |y_pred|), where 0 / 0 is 0.
class DEVMETRICS_API FractionalAbsoluteError final
    : public MetricOf<FractionalAbsoluteError, PlainOptions, detail::Defined<Metric>> {
 public:
  explicit FractionalAbsoluteError(const Options& options = {});
};

/// The mean of 2 (y - y_pred) / (y + y_pred), where 0 / 0 is 0.
class DEVMETRICS_API FractionalBias final
    : public MetricOf<FractionalBias, PlainOptions, detail::Defined<Metric>> {
 public:
  explicit FractionalBias(const Options& options = {});
};

/// The mean of |y - y_pred| / |y|.
class DEVMETRICS_API MeanAbsoluteRelativeError final
    : public MetricOf<MeanAbsoluteRelativeError, PlainOptions, detail::Defined<Metric>> {
 public:
  explicit MeanAbsoluteRelativeError(const Options& options = {});
};

/// The mean of |y - y_pred| / |y|, as a fraction like scikit-learn's.
class DEVMETRICS_API MeanAbsolutePercentageError final
    : public MetricOf<MeanAbsolutePercentageError, PlainOptions, detail::Defined<Metric>> {
 public:
  explicit MeanAbsolutePercentageError(const Options& options = {});
};

/// The mean of (y - y_pred) / y.
class DEVMETRICS_API MeanNormalizedBias final
    : public MetricOf<MeanNormalizedBias, PlainOptions, detail::Defined<Metric>> {
 public:
  explicit MeanNormalizedBias(const Options& options = {});
};

/// The mean of (log(1 + y) - log(1 + y_pred))² over all elements.
class DEVMETRICS_API MeanSquaredLogError final
    : public MetricOf<MeanSquaredLogError, PlainOptions, detail::Defined<Metric>> {
 public:
  explicit MeanSquaredLogError(const Options& options = {});
};

/// The mean over samples of the p-norm of y - y_pred.
class DEVMETRICS_API MeanPairwiseDistance final
    : public MetricOf<MeanPairwiseDistance, DistanceOptions, detail::Defined<Metric>> {
 public:
  explicit MeanPairwiseDistance(const Options& options = {});
};

/// The mean over samples of the cosine between y_pred and y.
class DEVMETRICS_API CosineSimilarity final
    : public MetricOf<CosineSimilarity, PlainOptions, detail::Defined<Metric>> {
 public:
  explicit CosineSimilarity(const Options& options = {});
};

}  // namespace devmetrics::metrics
