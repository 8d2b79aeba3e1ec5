// `make generate` writes this file from metrics/order/definitions.cpp.
#pragma once

#include "devmetrics/definition.h"
#include "devmetrics/metrics/errors.h"
#include "devmetrics/metrics/plain_options.h"

namespace devmetrics::metrics {

struct SpearmanOptions {
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};
  /// A value for each output of (B, outputs, ...).
  bool per_output = false;

  // NOLINTNEXTLINE(google-explicit-constructor)
  operator PlainOptions() const { return {device, arbiter}; }

  static void fields(auto& self, auto visit) { visit("per_output", self.per_output); }
};

struct KendallOptions {
  /// It is one of "b", "c".
  std::string variant = "b";
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};
  /// A value for each output of (B, outputs, ...).
  bool per_output = false;

  static void fields(auto& self, auto visit) {
    visit("variant", self.variant);
    visit("per_output", self.per_output);
  }
};

/// The median of |y - y_pred|.
class DEVMETRICS_API MedianAbsoluteError final
    : public MetricOf<MedianAbsoluteError, OutputOptions, detail::Defined<Metric>> {
 public:
  explicit MedianAbsoluteError(const PlainOptions& options = {});
  /// A template, so that options in braces which suit both constructors are not ambiguous.
  template <class = void>
  explicit MedianAbsoluteError(const Options& options) : MetricOf("MedianAbsoluteError", options) {}
};

/// 100 times the median of |y - y_pred| / |y|.
class DEVMETRICS_API MedianAbsolutePercentageError final
    : public MetricOf<MedianAbsolutePercentageError, OutputOptions, detail::Defined<Metric>> {
 public:
  explicit MedianAbsolutePercentageError(const PlainOptions& options = {});
  /// A template, so that options in braces which suit both constructors are not ambiguous.
  template <class = void>
  explicit MedianAbsolutePercentageError(const Options& options)
      : MetricOf("MedianAbsolutePercentageError", options) {}
};

/// The median of |y - y_pred| / |y - mean y|.
class DEVMETRICS_API MedianRelativeAbsoluteError final
    : public MetricOf<MedianRelativeAbsoluteError, OutputOptions, detail::Defined<Metric>> {
 public:
  explicit MedianRelativeAbsoluteError(const PlainOptions& options = {});
  /// A template, so that options in braces which suit both constructors are not ambiguous.
  template <class = void>
  explicit MedianRelativeAbsoluteError(const Options& options)
      : MetricOf("MedianRelativeAbsoluteError", options) {}
};

/// The geometric mean of |y - y_pred| / |y - mean y|.
class DEVMETRICS_API GeometricMeanRelativeAbsoluteError final
    : public MetricOf<GeometricMeanRelativeAbsoluteError, OutputOptions, detail::Defined<Metric>> {
 public:
  explicit GeometricMeanRelativeAbsoluteError(const PlainOptions& options = {});
  /// A template, so that options in braces which suit both constructors are not ambiguous.
  template <class = void>
  explicit GeometricMeanRelativeAbsoluteError(const Options& options)
      : MetricOf("GeometricMeanRelativeAbsoluteError", options) {}
};

/// The correlation of ranks, with ties sharing their mean rank. It pools all the outputs unless
/// per_output is set.
class DEVMETRICS_API SpearmanRankCorrelation final
    : public MetricOf<SpearmanRankCorrelation, SpearmanOptions, detail::Defined<Metric>> {
 public:
  explicit SpearmanRankCorrelation(const PlainOptions& options = {});
  /// A template, so that options in braces which suit both constructors are not ambiguous.
  template <class = void>
  explicit SpearmanRankCorrelation(const Options& options)
      : MetricOf("SpearmanRankCorrelation", options) {}
};

/// Kendall's tau-b, or Stuart's tau-c. It pools all the outputs unless per_output is set.
class DEVMETRICS_API KendallRankCorrelation final
    : public MetricOf<KendallRankCorrelation, KendallOptions, detail::Defined<Metric>> {
 public:
  explicit KendallRankCorrelation(const Options& options = {});
};

}  // namespace devmetrics::metrics
