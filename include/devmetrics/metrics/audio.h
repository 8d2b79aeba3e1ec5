// `make generate` writes this file from metrics/audio/definitions.cpp.
#pragma once

#include "devmetrics/definition.h"

namespace devmetrics::metrics {

struct SignalOptions {
  /// Takes each signal's mean away first.
  bool zero_mean = false;
  /// Pairs each sample's estimates with its sources in the order that scores best.
  bool best_permutation = false;
  /// It is added to each energy, as some tools do.
  std::optional<double> eps{};
  /// Whether each sample's score is kept, for samples() and worst().
  bool per_sample = false;
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};

  static void fields(auto& self, auto visit) {
    visit("zero_mean", self.zero_mean);
    visit("best_permutation", self.best_permutation);
    visit("eps", self.eps);
    visit("per_sample", self.per_sample);
  }
};

/// The mean over signals of 10 log₁₀(‖y‖² / ‖y - y_pred‖²), in decibels.
class DEVMETRICS_API SNR final : public MetricOf<SNR, SignalOptions, detail::Defined<Metric>> {
 public:
  explicit SNR(const Options& options = {});

  /// Each sample's id and score. It needs per_sample=True.
  Samples samples(const Ranks& ranks = {}) const { return detail::listed(*this, "samples", ranks); }

  /// The `k` worst samples, worst first, by the mean of each one's scores.
  Samples worst(int64_t k, const Ranks& ranks = {}) const {
    return detail::worst_listed(*this, k, ranks);
  }
};

/// SNR once y is scaled to fit y_pred best, so that the gain of y_pred does not matter.
// NOLINTNEXTLINE(readability-identifier-naming): the name that users know
class DEVMETRICS_API SI_SDR final
    : public MetricOf<SI_SDR, SignalOptions, detail::Defined<Metric>> {
 public:
  explicit SI_SDR(const Options& options = {});

  /// Each sample's id and score. It needs per_sample=True.
  Samples samples(const Ranks& ranks = {}) const { return detail::listed(*this, "samples", ranks); }

  /// The `k` worst samples, worst first, by the mean of each one's scores.
  Samples worst(int64_t k, const Ranks& ranks = {}) const {
    return detail::worst_listed(*this, k, ranks);
  }
};

}  // namespace devmetrics::metrics
