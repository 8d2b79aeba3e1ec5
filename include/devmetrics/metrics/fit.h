// `make generate` writes this file from metrics/fit/definitions.cpp.
#pragma once

#include "devmetrics/definition.h"
#include "devmetrics/metrics/plain_options.h"

namespace devmetrics::metrics {

/// 1 - Σ(y - y_pred)² / Σ(y - mean y)². For (B, outputs, ...), the mean over the outputs where it
/// is defined.
class DEVMETRICS_API R2Score final
    : public MetricOf<R2Score, PlainOptions, detail::Defined<Metric>> {
 public:
  explicit R2Score(const Options& options = {});
};

/// 1 - Var(y - y_pred) / Var(y). For (B, outputs, ...), the mean over the outputs where it is
/// defined.
class DEVMETRICS_API ExplainedVariance final
    : public MetricOf<ExplainedVariance, PlainOptions, detail::Defined<Metric>> {
 public:
  explicit ExplainedVariance(const Options& options = {});
};

/// The linear correlation of y_pred and y. For (B, outputs, ...), the mean over the outputs where
/// it is defined.
class DEVMETRICS_API PearsonCorrelation final
    : public MetricOf<PearsonCorrelation, PlainOptions, detail::Defined<Metric>> {
 public:
  explicit PearsonCorrelation(const Options& options = {});
};

}  // namespace devmetrics::metrics
