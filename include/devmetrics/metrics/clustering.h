// `make generate` writes this file from metrics/clustering/definitions.cpp.
#pragma once

#include "devmetrics/definition.h"
#include "devmetrics/metrics/plain_options.h"

namespace devmetrics::metrics {

struct SilhouetteOptions {
  /// It is one of "euclidean", "cosine", "manhattan".
  std::string metric = "euclidean";
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};

  static void fields(auto& self, auto visit) { visit("metric", self.metric); }
};

struct NormalizedInformationOptions {
  /// It is one of "arithmetic", "geometric", "min", "max".
  std::string average_method = "arithmetic";
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};

  static void fields(auto& self, auto visit) { visit("average_method", self.average_method); }
};

struct VMeasureOptions {
  double beta = 1;
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};

  static void fields(auto& self, auto visit) { visit("beta", self.beta); }
};

/// The mean of (b - a) / max(a, b), where a is a sample's mean distance to its own cluster, and b
/// to the nearest other.
class DEVMETRICS_API SilhouetteScore final
    : public MetricOf<SilhouetteScore, SilhouetteOptions, detail::Defined<Metric>> {
 public:
  explicit SilhouetteScore(const Options& options = {});
};

/// The mean over clusters of the largest (sᵢ + sⱼ) / dᵢⱼ, where s is the mean distance to the
/// centroid, and d that between centroids.
class DEVMETRICS_API DaviesBouldinScore final
    : public MetricOf<DaviesBouldinScore, PlainOptions, detail::Defined<Metric>> {
 public:
  explicit DaviesBouldinScore(const Options& options = {});
};

/// The variance between clusters over that within them, each for its degrees of freedom.
class DEVMETRICS_API CalinskiHarabaszScore final
    : public MetricOf<CalinskiHarabaszScore, PlainOptions, detail::Defined<Metric>> {
 public:
  explicit CalinskiHarabaszScore(const Options& options = {});
};

/// The agreement of two clusterings on which pairs of samples go together, where chance scores 0.
class DEVMETRICS_API AdjustedRandScore final
    : public MetricOf<AdjustedRandScore, PlainOptions, detail::Defined<Metric>> {
 public:
  explicit AdjustedRandScore(const Options& options = {});
};

/// The mutual information of two clusterings, over a mean of their entropies.
class DEVMETRICS_API NormalizedMutualInformation final
    : public MetricOf<NormalizedMutualInformation, NormalizedInformationOptions,
                      detail::Defined<Metric>> {
 public:
  explicit NormalizedMutualInformation(const Options& options = {});
};

/// The harmonic mean of homogeneity and completeness, of which beta weighs the second.
class DEVMETRICS_API VMeasure final
    : public MetricOf<VMeasure, VMeasureOptions, detail::Defined<Metric>> {
 public:
  explicit VMeasure(const Options& options = {});
};

}  // namespace devmetrics::metrics
