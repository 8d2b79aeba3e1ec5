#include <ATen/TensorOperators.h>
#include <ATen/ops/cdist.h>

#include "devmetrics/interrupt.h"
#include "metrics/clustering/distances.h"
#include "metrics/clustering/kept_clusters.h"

namespace devmetrics::builtin {
namespace {

at::Tensor silhouette_score(const KeptClusters& self, const Clusters& clusters) {
  return silhouette(clusters, self.option<std::string>("metric"));
}

at::Tensor davies_bouldin(const KeptClusters& /*self*/, const Clusters& clusters) {
  const at::Tensor centroids = clusters.means(clusters.features);
  const at::Tensor spreads =
      clusters.means((clusters.features - centroids.index_select(0, clusters.of_sample))
                         .norm(2, 1, /*keepdim=*/true));
  const int64_t count = centroids.size(0);
  const int64_t block = std::max<int64_t>(ops::kDistancesAtOnce / count, 1);
  at::Tensor total = centroids.new_zeros({});
  for (int64_t first = 0; first < count; first += block) {
    detail::allow_interrupt();
    const at::Tensor ratios =
        (spreads.slice(0, first, first + block) + spreads.t()) /
        at::cdist(centroids.slice(0, first, first + block), centroids, 2, ops::kWithoutGemm);
    ratios.diagonal(first).zero_();
    total += ratios.amax(1).sum();
  }
  return total / count;
}

at::Tensor calinski_harabasz(const KeptClusters& /*self*/, const Clusters& clusters) {
  const at::Tensor centred = clusters.features - clusters.features.mean(0);
  const at::Tensor centroids = clusters.means(centred);
  const at::Tensor between = (centroids.square().sum(1) * clusters.sizes).sum();
  const at::Tensor within =
      (centred - centroids.index_select(0, clusters.of_sample)).square().sum();
  return (between / (centroids.size(0) - 1)) / (within / (centred.size(0) - centroids.size(0)));
}

}  // namespace

Family family::clustering() {
  Family all{.name = "clustering", .example = "torch.randn(16, 6), torch.arange(16) % 3"};

  all.add(
      {.name = "SilhouetteScore",
       .doc = "The mean of (b - a) / max(a, b), where a is a sample's mean distance to its own "
              "cluster, and b to the nearest other.",
       .options = {"SilhouetteOptions",
                   {option::choice("metric", "euclidean", {"euclidean", "cosine", "manhattan"})}},
       .statistic = reads<KeptClusters>(),
       .readout = &KeptClusters::scored<silhouette_score>,
       .better = kHigher,
       .sampling = sampled::kCorrelation});

  all.add({.name = "DaviesBouldinScore",
           .doc = "The mean over clusters of the largest (sᵢ + sⱼ) / dᵢⱼ, where s is the mean "
                  "distance to the centroid, and d that between centroids.",
           .statistic = reads<KeptClusters>(),
           .readout = &KeptClusters::scored<davies_bouldin>,
           .better = kLower,
           .sampling = sampled::kFromZero});

  all.add(
      {.name = "CalinskiHarabaszScore",
       .doc =
           "The variance between clusters over that within them, each for its degrees of freedom.",
       .statistic = reads<KeptClusters>(),
       .readout = &KeptClusters::scored<calinski_harabasz>,
       .better = kHigher,
       .sampling = sampled::kFromZero});
  return all;
}

}  // namespace devmetrics::builtin
