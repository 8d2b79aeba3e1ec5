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
  /// A value for each output of (B, outputs, ...).
  bool per_output = false;

  static void fields(auto& self, auto visit) {
    visit("sum_outputs", self.sum_outputs);
    visit("per_output", self.per_output);
  }
};

struct OutputOptions {
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};
  /// A value for each output of (B, outputs, ...).
  bool per_output = false;

  // NOLINTNEXTLINE(google-explicit-constructor)
  operator PlainOptions() const { return {device, arbiter}; }

  static void fields(auto& self, auto visit) { visit("per_output", self.per_output); }
};

struct PinballOptions {
  double quantile = 0.5;
  /// A value for each output of (B, outputs, ...).
  bool per_output = false;
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};

  static void fields(auto& self, auto visit) {
    visit("quantile", self.quantile);
    visit("per_output", self.per_output);
  }
};

struct TweedieOptions {
  /// 0 is the normal distribution, 1 Poisson's, and 2 the gamma.
  double power = 0;
  /// A value for each output of (B, outputs, ...).
  bool per_output = false;
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};

  static void fields(auto& self, auto visit) {
    visit("power", self.power);
    visit("per_output", self.per_output);
  }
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
    : public MetricOf<ManhattanDistance, OutputOptions, detail::Defined<Metric>> {
 public:
  explicit ManhattanDistance(const PlainOptions& options = {});
  /// A template, so that options in braces which suit both constructors are not ambiguous.
  template <class = void>
  explicit ManhattanDistance(const Options& options) : MetricOf("ManhattanDistance", options) {}
};

/// The mean of y - y_pred.
class DEVMETRICS_API MeanError final
    : public MetricOf<MeanError, OutputOptions, detail::Defined<Metric>> {
 public:
  explicit MeanError(const PlainOptions& options = {});
  /// A template, so that options in braces which suit both constructors are not ambiguous.
  template <class = void>
  explicit MeanError(const Options& options) : MetricOf("MeanError", options) {}
};

/// The largest |y - y_pred|.
class DEVMETRICS_API MaximumAbsoluteError final
    : public MetricOf<MaximumAbsoluteError, OutputOptions, detail::Defined<Metric>> {
 public:
  explicit MaximumAbsoluteError(const PlainOptions& options = {});
  /// A template, so that options in braces which suit both constructors are not ambiguous.
  template <class = void>
  explicit MaximumAbsoluteError(const Options& options)
      : MetricOf("MaximumAbsoluteError", options) {}
};

/// The geometric mean of |y - y_pred|.
class DEVMETRICS_API GeometricMeanAbsoluteError final
    : public MetricOf<GeometricMeanAbsoluteError, OutputOptions, detail::Defined<Metric>> {
 public:
  explicit GeometricMeanAbsoluteError(const PlainOptions& options = {});
  /// A template, so that options in braces which suit both constructors are not ambiguous.
  template <class = void>
  explicit GeometricMeanAbsoluteError(const Options& options)
      : MetricOf("GeometricMeanAbsoluteError", options) {}
};

/// The sum of |y - y_pred| / (|y| + |y_pred|), where 0 / 0 is 0.
class DEVMETRICS_API CanberraMetric final
    : public MetricOf<CanberraMetric, OutputOptions, detail::Defined<Metric>> {
 public:
  explicit CanberraMetric(const PlainOptions& options = {});
  /// A template, so that options in braces which suit both constructors are not ambiguous.
  template <class = void>
  explicit CanberraMetric(const Options& options) : MetricOf("CanberraMetric", options) {}
};

/// The sum of |y - y_pred| / max(y, y_pred), where 0 / 0 is 0.
class DEVMETRICS_API WaveHedgesDistance final
    : public MetricOf<WaveHedgesDistance, OutputOptions, detail::Defined<Metric>> {
 public:
  explicit WaveHedgesDistance(const PlainOptions& options = {});
  /// A template, so that options in braces which suit both constructors are not ambiguous.
  template <class = void>
  explicit WaveHedgesDistance(const Options& options) : MetricOf("WaveHedgesDistance", options) {}
};

/// The mean of 2 |y - y_pred| / (|y| + |y_pred|), where 0 / 0 is 0.
class DEVMETRICS_API FractionalAbsoluteError final
    : public MetricOf<FractionalAbsoluteError, OutputOptions, detail::Defined<Metric>> {
 public:
  explicit FractionalAbsoluteError(const PlainOptions& options = {});
  /// A template, so that options in braces which suit both constructors are not ambiguous.
  template <class = void>
  explicit FractionalAbsoluteError(const Options& options)
      : MetricOf("FractionalAbsoluteError", options) {}
};

/// The mean of 2 (y - y_pred) / (y + y_pred), where 0 / 0 is 0.
class DEVMETRICS_API FractionalBias final
    : public MetricOf<FractionalBias, OutputOptions, detail::Defined<Metric>> {
 public:
  explicit FractionalBias(const PlainOptions& options = {});
  /// A template, so that options in braces which suit both constructors are not ambiguous.
  template <class = void>
  explicit FractionalBias(const Options& options) : MetricOf("FractionalBias", options) {}
};

/// The mean of |y - y_pred| / |y|.
class DEVMETRICS_API MeanAbsoluteRelativeError final
    : public MetricOf<MeanAbsoluteRelativeError, OutputOptions, detail::Defined<Metric>> {
 public:
  explicit MeanAbsoluteRelativeError(const PlainOptions& options = {});
  /// A template, so that options in braces which suit both constructors are not ambiguous.
  template <class = void>
  explicit MeanAbsoluteRelativeError(const Options& options)
      : MetricOf("MeanAbsoluteRelativeError", options) {}
};

/// The mean of |y - y_pred| / |y|, as a fraction like scikit-learn's.
class DEVMETRICS_API MeanAbsolutePercentageError final
    : public MetricOf<MeanAbsolutePercentageError, OutputOptions, detail::Defined<Metric>> {
 public:
  explicit MeanAbsolutePercentageError(const PlainOptions& options = {});
  /// A template, so that options in braces which suit both constructors are not ambiguous.
  template <class = void>
  explicit MeanAbsolutePercentageError(const Options& options)
      : MetricOf("MeanAbsolutePercentageError", options) {}
};

/// The mean of (y - y_pred) / y.
class DEVMETRICS_API MeanNormalizedBias final
    : public MetricOf<MeanNormalizedBias, OutputOptions, detail::Defined<Metric>> {
 public:
  explicit MeanNormalizedBias(const PlainOptions& options = {});
  /// A template, so that options in braces which suit both constructors are not ambiguous.
  template <class = void>
  explicit MeanNormalizedBias(const Options& options) : MetricOf("MeanNormalizedBias", options) {}
};

/// The mean of (log(1 + y) - log(1 + y_pred))² over all elements.
class DEVMETRICS_API MeanSquaredLogError final
    : public MetricOf<MeanSquaredLogError, OutputOptions, detail::Defined<Metric>> {
 public:
  explicit MeanSquaredLogError(const PlainOptions& options = {});
  /// A template, so that options in braces which suit both constructors are not ambiguous.
  template <class = void>
  explicit MeanSquaredLogError(const Options& options) : MetricOf("MeanSquaredLogError", options) {}
};

/// The mean of max(q e, (q - 1) e), where e is y - y_pred and q is the quantile that y_pred
/// predicts.
class DEVMETRICS_API PinballLoss final
    : public MetricOf<PinballLoss, PinballOptions, detail::Defined<Metric>> {
 public:
  explicit PinballLoss(const Options& options = {});
};

/// The mean deviance of a Tweedie distribution whose mean is y_pred.
class DEVMETRICS_API TweedieDeviance final
    : public MetricOf<TweedieDeviance, TweedieOptions, detail::Defined<Metric>> {
 public:
  explicit TweedieDeviance(const Options& options = {});
};

/// Σ|y - y_pred| / Σ|y|, as a fraction.
class DEVMETRICS_API WeightedAbsolutePercentageError final
    : public MetricOf<WeightedAbsolutePercentageError, OutputOptions, detail::Defined<Metric>> {
 public:
  explicit WeightedAbsolutePercentageError(const PlainOptions& options = {});
  /// A template, so that options in braces which suit both constructors are not ambiguous.
  template <class = void>
  explicit WeightedAbsolutePercentageError(const Options& options)
      : MetricOf("WeightedAbsolutePercentageError", options) {}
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
