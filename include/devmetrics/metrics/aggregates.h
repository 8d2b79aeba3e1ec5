#pragma once

#include "devmetrics/metrics/aggregate_metric.h"
#include "devmetrics/metrics/plain_options.h"

namespace devmetrics::metrics {

/// The weighted mean of update(values, weights) over the first dimension. Weights are optional.
class DEVMETRICS_API Average final
    : public MetricOf<Average, PlainOptions, detail::AggregateMetric, at::Tensor> {
 public:
  explicit Average(const Options& options = {});

 private:
  void add(const at::Tensor& values, const at::Tensor& weights, State& state) const override;
  at::Tensor finish(const State& state) const override;

  Slot total_ = declare(StateSpec::sum("total", StateSpec::kFromFirstBatch));
  Slot weight_ = declare(StateSpec::sum("weight"));
};

/// The weighted geometric mean of update(values, weights). Values must not be negative.
class DEVMETRICS_API GeometricAverage final
    : public MetricOf<GeometricAverage, PlainOptions, detail::AggregateMetric, at::Tensor> {
 public:
  explicit GeometricAverage(const Options& options = {});

 private:
  void add(const at::Tensor& values, const at::Tensor& weights, State& state) const override;
  at::Tensor finish(const State& state) const override;

  Slot total_ = declare(StateSpec::sum("total", StateSpec::kFromFirstBatch));
  Slot weight_ = declare(StateSpec::sum("weight"));
};

/// The weighted sum of update(values, weights) over the first dimension.
class DEVMETRICS_API Sum final
    : public MetricOf<Sum, PlainOptions, detail::AggregateMetric, at::Tensor> {
 public:
  explicit Sum(const Options& options = {});

 private:
  void add(const at::Tensor& values, const at::Tensor& weights, State& state) const override;
  at::Tensor finish(const State& state) const override;

  Slot total_ = declare(StateSpec::sum("total", StateSpec::kFromFirstBatch));
};

/// The least of all the values whose weight is not 0.
class DEVMETRICS_API Minimum final
    : public MetricOf<Minimum, PlainOptions, detail::AggregateMetric> {
 public:
  explicit Minimum(const Options& options = {});

 private:
  void add(const at::Tensor& values, const at::Tensor& weights, State& state) const override;
  at::Tensor finish(const State& state) const override;

  Slot least_ = declare(StateSpec::minimum("least"));
};

/// The greatest of all the values whose weight is not 0.
class DEVMETRICS_API Maximum final
    : public MetricOf<Maximum, PlainOptions, detail::AggregateMetric> {
 public:
  explicit Maximum(const Options& options = {});

 private:
  void add(const at::Tensor& values, const at::Tensor& weights, State& state) const override;
  at::Tensor finish(const State& state) const override;

  Slot greatest_ = declare(StateSpec::maximum("greatest"));
};

}  // namespace devmetrics::metrics
