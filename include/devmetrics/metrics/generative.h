#pragma once

#include <functional>

#include "devmetrics/metrics/numeric_metric.h"
#include "devmetrics/metrics/softmax_metric.h"

namespace devmetrics::metrics {

/// From a placed batch of images to (B, features), on the same device. It runs without autograd or
/// autocast, and must not call the metric.
using FeatureExtractor = std::function<at::Tensor(const at::Tensor&)>;

struct FeatureOptions {
  std::optional<int64_t> num_features{};  ///< Unset, the first batch settles it.
  FeatureExtractor feature_extractor{};   ///< Not a setting, so it is neither saved nor compared.
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};

  static void fields(auto& self, auto visit) { visit("num_features", self.num_features); }
};

namespace detail {

/// The extractor's output, or else the input; checked to be (B, num_features).
DEVMETRICS_API at::Tensor features_of(const std::string& metric, const FeatureOptions& options,
                                      const char* name, const at::Tensor& input);
DEVMETRICS_API void check_feature_count(const std::string& metric, const FeatureOptions& options);

}  // namespace detail

/// |μ₁ - μ₂|² + tr(Σ₁ + Σ₂ - 2 √(Σ₁ Σ₂)), of the features of generated (y_pred) and real (y)
/// samples. Their numbers may differ, and y may be left out.
class DEVMETRICS_API FID final : public MetricOf<FID, FeatureOptions, detail::NumericMetric> {
 public:
  explicit FID(const Options& options = {});

  /// Adds real samples alone.
  FID& update_reference(const at::Tensor& y);

  /// A metric with only the real samples of these ranks, to save and to merge into others. It
  /// counts once on however many ranks it is merged.
  FID reference(const Ranks& ranks = {}) const;

 private:
  void check(const Batch& batch) const override;
  void accumulate(const Batch& batch, State& state) const override;
  at::Tensor finish(const State& state) const override;

  Slot generated_ = declare(StateSpec::moments("generated"));
  Slot real_ = declare(StateSpec::moments("real"));
};

/// exp of the mean KL divergence of each softmax of y_pred from their mean, with no splits. It
/// needs no y.
class DEVMETRICS_API InceptionScore final
    : public MetricOf<InceptionScore, FeatureOptions, detail::SoftmaxMetric> {
 public:
  explicit InceptionScore(const Options& options = {});

 private:
  void check(const Batch& batch) const override;
  void accumulate(const Batch& batch, State& state) const override;
  at::Tensor finish(const State& state) const override;
};

}  // namespace devmetrics::metrics
