#pragma once

#include <functional>

#include "devmetrics/definition.h"

namespace devmetrics::detail {

/// What FID's own methods do, for a Metric with its definition.
DEVMETRICS_API void add_reference(Metric& fid, const at::Tensor& y);
DEVMETRICS_API StateDict reference_of(const Metric& fid, const Ranks& ranks);

}  // namespace devmetrics::detail

namespace devmetrics::metrics {

/// From a placed batch of images to (B, features), on the same device. It runs without autograd or
/// autocast.
using FeatureExtractor = std::function<at::Tensor(const at::Tensor&)>;

struct FeatureOptions {
  std::optional<int64_t> num_features{};  ///< Unset, the first batch settles it.
  FeatureExtractor feature_extractor{};   ///< Not a setting, so it is neither saved nor compared.
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};

  static void fields(auto& self, auto visit) { visit("num_features", self.num_features); }
};

/// |μ₁ - μ₂|² + tr(Σ₁ + Σ₂ - 2 √(Σ₁ Σ₂)), of the features of generated (y_pred) and real (y)
/// samples. Their numbers may differ, and y may be left out.
class DEVMETRICS_API FID final : public MetricOf<FID, FeatureOptions, detail::Defined<Metric>> {
 public:
  explicit FID(const Options& options = {});

  /// Adds real samples alone.
  FID& update_reference(const at::Tensor& y);

  /// A metric with only the real samples of these ranks, to save and to merge into others. It
  /// counts once on however many ranks it is merged.
  FID reference(const Ranks& ranks = {}) const;
};

/// exp of the mean KL divergence of each softmax of y_pred from their mean, with no splits. It
/// needs no y.
class DEVMETRICS_API InceptionScore final
    : public MetricOf<InceptionScore, FeatureOptions, detail::Defined<Metric>> {
 public:
  explicit InceptionScore(const Options& options = {});
};

}  // namespace devmetrics::metrics
