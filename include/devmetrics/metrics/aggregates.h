// `make generate` writes this file from metrics/aggregates/definitions.cpp.
#pragma once

#include "devmetrics/definition.h"
#include "devmetrics/metrics/plain_options.h"

namespace devmetrics::metrics {

struct AggregateOptions {
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};
  /// A number takes the place of each NaN. It is one of "error", "warn", "ignore".
  StringOrNumber nan_strategy = "error";

  // NOLINTNEXTLINE(google-explicit-constructor)
  operator PlainOptions() const { return {device, arbiter}; }

  static void fields(auto& self, auto visit) { visit("nan_strategy", self.nan_strategy); }
};

/// The weighted mean of update(values, weights) over the first dimension. Weights are optional.
class DEVMETRICS_API Average final
    : public MetricOf<Average, AggregateOptions, detail::Defined<Metric>, at::Tensor> {
 public:
  explicit Average(const PlainOptions& options = {});
  /// A template, so that options in braces which suit both constructors are not ambiguous.
  template <class = void>
  explicit Average(const Options& options) : MetricOf("Average", options) {}
};

/// The weighted geometric mean of update(values, weights). Values must not be negative.
class DEVMETRICS_API GeometricAverage final
    : public MetricOf<GeometricAverage, AggregateOptions, detail::Defined<Metric>, at::Tensor> {
 public:
  explicit GeometricAverage(const PlainOptions& options = {});
  /// A template, so that options in braces which suit both constructors are not ambiguous.
  template <class = void>
  explicit GeometricAverage(const Options& options) : MetricOf("GeometricAverage", options) {}
};

/// The weighted sum of update(values, weights) over the first dimension.
class DEVMETRICS_API Sum final
    : public MetricOf<Sum, AggregateOptions, detail::Defined<Metric>, at::Tensor> {
 public:
  explicit Sum(const PlainOptions& options = {});
  /// A template, so that options in braces which suit both constructors are not ambiguous.
  template <class = void>
  explicit Sum(const Options& options) : MetricOf("Sum", options) {}
};

/// The least of all the values whose weight is not 0.
class DEVMETRICS_API Minimum final
    : public MetricOf<Minimum, AggregateOptions, detail::Defined<Metric>> {
 public:
  explicit Minimum(const PlainOptions& options = {});
  /// A template, so that options in braces which suit both constructors are not ambiguous.
  template <class = void>
  explicit Minimum(const Options& options) : MetricOf("Minimum", options) {}
};

/// The greatest of all the values whose weight is not 0.
class DEVMETRICS_API Maximum final
    : public MetricOf<Maximum, AggregateOptions, detail::Defined<Metric>> {
 public:
  explicit Maximum(const PlainOptions& options = {});
  /// A template, so that options in braces which suit both constructors are not ambiguous.
  template <class = void>
  explicit Maximum(const Options& options) : MetricOf("Maximum", options) {}
};

}  // namespace devmetrics::metrics
