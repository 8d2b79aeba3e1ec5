// `make generate` writes this file from metrics/fit/definitions.cpp.
#pragma once

#include "devmetrics/definition.h"
#include "devmetrics/metrics/errors.h"
#include "devmetrics/metrics/plain_options.h"

namespace devmetrics::metrics {

struct ConcordanceOptions {
  /// Variances divide by n - 1, as in torchmetrics, or else by n, as in Lin's paper.
  bool unbiased = true;
  /// A value for each output of (B, outputs, ...).
  bool per_output = false;
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};

  static void fields(auto& self, auto visit) {
    visit("unbiased", self.unbiased);
    visit("per_output", self.per_output);
  }
};

/// 1 - Σ(y - y_pred)² / Σ(y - mean y)². For (B, outputs, ...), the mean over the outputs where it
/// is defined.
class DEVMETRICS_API R2Score final
    : public MetricOf<R2Score, OutputOptions, detail::Defined<Metric>> {
 public:
  explicit R2Score(const PlainOptions& options = {});
  /// A template, so that options in braces which suit both constructors are not ambiguous.
  template <class = void>
  explicit R2Score(const Options& options) : MetricOf("R2Score", options) {}
};

/// 1 - Var(y - y_pred) / Var(y). For (B, outputs, ...), the mean over the outputs where it is
/// defined.
class DEVMETRICS_API ExplainedVariance final
    : public MetricOf<ExplainedVariance, OutputOptions, detail::Defined<Metric>> {
 public:
  explicit ExplainedVariance(const PlainOptions& options = {});
  /// A template, so that options in braces which suit both constructors are not ambiguous.
  template <class = void>
  explicit ExplainedVariance(const Options& options) : MetricOf("ExplainedVariance", options) {}
};

/// The linear correlation of y_pred and y. For (B, outputs, ...), the mean over the outputs where
/// it is defined.
class DEVMETRICS_API PearsonCorrelation final
    : public MetricOf<PearsonCorrelation, OutputOptions, detail::Defined<Metric>> {
 public:
  explicit PearsonCorrelation(const PlainOptions& options = {});
  /// A template, so that options in braces which suit both constructors are not ambiguous.
  template <class = void>
  explicit PearsonCorrelation(const Options& options) : MetricOf("PearsonCorrelation", options) {}
};

/// Lin's 2 Cov(y_pred, y) / (Var(y_pred) + Var(y) + (mean y_pred - mean y)²). For (B, outputs,
/// ...), the mean over the outputs where it is defined.
class DEVMETRICS_API ConcordanceCorrelation final
    : public MetricOf<ConcordanceCorrelation, ConcordanceOptions, detail::Defined<Metric>> {
 public:
  explicit ConcordanceCorrelation(const Options& options = {});
};

}  // namespace devmetrics::metrics
