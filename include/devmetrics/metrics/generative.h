#pragma once

#include <functional>

#include "devmetrics/definition.h"

namespace devmetrics::detail {

/// What the methods below do, for a Metric with such a definition.
DEVMETRICS_API void add_reference(Metric& metric, const at::Tensor& y);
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

struct KIDOptions {
  std::optional<int64_t> num_features{};
  int64_t subsets = 100;
  int64_t subset_size = 1000;  ///< A side with fewer samples gives them all.
  int64_t degree = 3;
  std::optional<double> gamma{};  ///< Unset, 1 / num_features.
  double coef = 1;
  FeatureExtractor feature_extractor{};
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};

  static void fields(auto& self, auto visit) {
    visit("num_features", self.num_features);
    visit("subsets", self.subsets);
    visit("subset_size", self.subset_size);
    visit("degree", self.degree);
    visit("gamma", self.gamma);
    visit("coef", self.coef);
  }
};

/// The unbiased squared MMD, with the kernel (gamma x·y + coef)^degree, between the features of
/// generated and real samples. It is the mean over seeded subsets. Its inputs are those of FID.
class DEVMETRICS_API KID final : public MetricOf<KID, KIDOptions, detail::Defined<Metric>> {
 public:
  explicit KID(const Options& options = {});

  /// Adds real samples alone.
  KID& update_reference(const at::Tensor& y);

  /// The standard deviation over the subsets.
  double spread(const Ranks& ranks = {}) const;
};

struct ManifoldOptions {
  std::optional<int64_t> num_features{};
  int64_t nearest_k = 5;
  FeatureExtractor feature_extractor{};
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};

  static void fields(auto& self, auto visit) {
    visit("num_features", self.num_features);
    visit("nearest_k", self.nearest_k);
  }
};

/// Precision, recall, density and coverage, by the balls that reach from each sample's features to
/// its k-th nearest neighbour. Its inputs are those of FID.
class DEVMETRICS_API GenerativePrecisionRecall final
    : public MetricOf<GenerativePrecisionRecall, ManifoldOptions, detail::Defined<Metric>,
                      NamedValues> {
 public:
  explicit GenerativePrecisionRecall(const Options& options = {});

  /// Adds real samples alone.
  GenerativePrecisionRecall& update_reference(const at::Tensor& y);
};

}  // namespace devmetrics::metrics
