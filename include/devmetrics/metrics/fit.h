#pragma once

#include "devmetrics/metrics/pairwise_metric.h"
#include "devmetrics/metrics/plain_options.h"

namespace devmetrics::metrics {

/// 1 - Σ(y - y_pred)² / Σ(y - mean y)². For (B, outputs, ...), the mean over the outputs where it
/// is defined.
class DEVMETRICS_API R2Score final
    : public MetricOf<R2Score, PlainOptions, detail::PairwiseMetric> {
 public:
  explicit R2Score(const Options& options = {});

 private:
  at::Tensor finish(const State& state) const override;
};

/// 1 - Var(y - y_pred) / Var(y). For (B, outputs, ...), the mean over the outputs where it is
/// defined.
class DEVMETRICS_API ExplainedVariance final
    : public MetricOf<ExplainedVariance, PlainOptions, detail::PairwiseMetric> {
 public:
  explicit ExplainedVariance(const Options& options = {});

 private:
  at::Tensor finish(const State& state) const override;
};

/// The linear correlation of y_pred and y. For (B, outputs, ...), the mean over the outputs where
/// it is defined.
class DEVMETRICS_API PearsonCorrelation final
    : public MetricOf<PearsonCorrelation, PlainOptions, detail::PairwiseMetric> {
 public:
  explicit PearsonCorrelation(const Options& options = {});

 private:
  at::Tensor finish(const State& state) const override;
};

}  // namespace devmetrics::metrics
