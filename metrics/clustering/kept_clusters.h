#pragma once

#include "metrics/common/numeric.h"

namespace devmetrics::builtin {

/// From 2 clusters to one fewer than the samples, on the host.
struct Clusters {
  at::Tensor features;
  at::Tensor of_sample;  ///< Numbered from 0.
  at::Tensor sizes;

  /// The means over each cluster of rows with one for each sample.
  at::Tensor means(const at::Tensor& rows) const;
};

/// Keeps features (B, D) and an integer for the cluster of each.
class KeptClusters final : public Numeric {
 public:
  explicit KeptClusters(Setup& setup);

  void check(const Batch& batch) const override;
  void read(const Batch& batch, Delta& delta) const override;

  /// A readout from a score of the clusters. It is NaN if there are too few or too many.
  template <at::Tensor (*kScore)(const KeptClusters&, const Clusters&)>
  at::Tensor scored(const State& state) const {
    const std::optional<Clusters> all = clusters(state);
    return all ? kScore(*this, *all) : state[features_].new_full({}, NAN);
  }

 private:
  std::optional<Clusters> clusters(const State& state) const;

  Slot features_;
  Slot labels_;
};

/// `metric` is "euclidean", "cosine" or "manhattan".
at::Tensor silhouette(const Clusters& clusters, const std::string& metric);

}  // namespace devmetrics::builtin
