#pragma once

#include "devmetrics/metrics/numeric_metric.h"
#include "devmetrics/metrics/plain_options.h"

namespace devmetrics::metrics {

namespace detail {

/// The base of metrics of features (B, D) and an integer for the cluster of each. It keeps them,
/// and finishes on the host.
class DEVMETRICS_API ClusterMetric : public NumericMetric {
 protected:
  /// From 2 clusters to one fewer than the samples.
  struct Clusters {
    at::Tensor features;
    at::Tensor of_sample;  ///< Numbered from 0.
    at::Tensor sizes;

    /// The sums over each cluster of rows with one for each sample.
    at::Tensor sums(const at::Tensor& rows) const;
    at::Tensor means(const at::Tensor& rows) const { return sums(rows).div(sizes.unsqueeze(1)); }
  };

  ClusterMetric(std::string name, Settings settings, const Placement& placement);

  virtual at::Tensor score(const Clusters& clusters) const = 0;

 private:
  void check(const Batch& batch) const final;
  void accumulate(const Batch& batch, State& state) const final;
  at::Tensor finish(const State& state) const final;

  Slot features_ = declare(StateSpec::list("features", at::kDouble, StateSpec::kFromFirstBatch));
  Slot labels_ = declare(StateSpec::list("labels", at::kLong));
};

}  // namespace detail

struct SilhouetteOptions {
  std::string metric = "euclidean";  ///< Or "cosine", or "manhattan".
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};

  static void fields(auto& self, auto visit) { visit("metric", self.metric); }
};

/// The mean of (b - a) / max(a, b), where a is a sample's mean distance to its own cluster, and b
/// to the nearest other.
class DEVMETRICS_API SilhouetteScore final
    : public MetricOf<SilhouetteScore, SilhouetteOptions, detail::ClusterMetric> {
 public:
  explicit SilhouetteScore(const Options& options = {});

 private:
  at::Tensor score(const Clusters& clusters) const override;
};

/// The mean over clusters of the largest (sᵢ + sⱼ) / dᵢⱼ, where s is the mean distance to the
/// centroid, and d that between centroids.
class DEVMETRICS_API DaviesBouldinScore final
    : public MetricOf<DaviesBouldinScore, PlainOptions, detail::ClusterMetric> {
 public:
  explicit DaviesBouldinScore(const Options& options = {});

 private:
  at::Tensor score(const Clusters& clusters) const override;
};

/// The variance between clusters over that within them, each for its degrees of freedom.
class DEVMETRICS_API CalinskiHarabaszScore final
    : public MetricOf<CalinskiHarabaszScore, PlainOptions, detail::ClusterMetric> {
 public:
  explicit CalinskiHarabaszScore(const Options& options = {});

 private:
  at::Tensor score(const Clusters& clusters) const override;
};

}  // namespace devmetrics::metrics
