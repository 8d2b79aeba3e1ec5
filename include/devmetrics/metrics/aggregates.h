// `make generate` writes this file from metrics/aggregates/definitions.cpp.
#pragma once

#include "devmetrics/definition.h"
#include "devmetrics/metrics/plain_options.h"

namespace devmetrics::metrics {

/// The weighted mean of update(values, weights) over the first dimension. Weights are optional.
class DEVMETRICS_API Average final
    : public MetricOf<Average, PlainOptions, detail::Defined<Metric>, at::Tensor> {
 public:
  explicit Average(const Options& options = {});
};

/// The weighted geometric mean of update(values, weights). Values must not be negative.
class DEVMETRICS_API GeometricAverage final
    : public MetricOf<GeometricAverage, PlainOptions, detail::Defined<Metric>, at::Tensor> {
 public:
  explicit GeometricAverage(const Options& options = {});
};

/// The weighted sum of update(values, weights) over the first dimension.
class DEVMETRICS_API Sum final
    : public MetricOf<Sum, PlainOptions, detail::Defined<Metric>, at::Tensor> {
 public:
  explicit Sum(const Options& options = {});
};

/// The least of all the values whose weight is not 0.
class DEVMETRICS_API Minimum final
    : public MetricOf<Minimum, PlainOptions, detail::Defined<Metric>> {
 public:
  explicit Minimum(const Options& options = {});
};

/// The greatest of all the values whose weight is not 0.
class DEVMETRICS_API Maximum final
    : public MetricOf<Maximum, PlainOptions, detail::Defined<Metric>> {
 public:
  explicit Maximum(const Options& options = {});
};

}  // namespace devmetrics::metrics
