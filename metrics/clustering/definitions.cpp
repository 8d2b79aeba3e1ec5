#include <ATen/TensorOperators.h>
#include <ATen/ops/cdist.h>

#include "devmetrics/interrupt.h"
#include "metrics/clustering/distances.h"
#include "metrics/clustering/kept_clusters.h"
#include "metrics/clustering/label_pairs.h"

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

// Two clusterings that are the same score 1, even where the formula is 0 / 0.

bool are_the_same(const Contingency& table) {
  return table.shared.size() == table.predicted.size() &&
         table.shared.size() == table.actual.size();
}

double adjusted_rand(const LabelPairs& /*self*/, const Contingency& table) {
  if (are_the_same(table)) return 1;
  const double predicted = Contingency::pairs(table.predicted);
  const double actual = Contingency::pairs(table.actual);
  const double all = Contingency::pairs({table.samples});
  return 2 * ((Contingency::pairs(table.shared) * all) - (predicted * actual)) /
         ((predicted * (all - actual)) + (actual * (all - predicted)));
}

double normalized_information(const LabelPairs& self, const Contingency& table) {
  if (are_the_same(table)) return 1;
  const double a = table.entropy(table.predicted);
  const double b = table.entropy(table.actual);
  if (a == 0 || b == 0) return 0;
  const auto& method = self.option<std::string>("average_method");
  return table.mutual_information() / (method == "min"         ? std::min(a, b)
                                       : method == "max"       ? std::max(a, b)
                                       : method == "geometric" ? std::sqrt(a * b)
                                                               : (a + b) / 2);
}

double v_measure(const LabelPairs& self, const Contingency& table) {
  if (are_the_same(table)) return 1;
  const auto beta = self.option<double>("beta");
  return (1 + beta) * table.mutual_information() /
         ((beta * table.entropy(table.predicted)) + table.entropy(table.actual));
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

  const char* const labels = "torch.arange(16) % 4, torch.arange(16) % 3";
  all.add({.name = "AdjustedRandScore",
           .doc = "The agreement of two clusterings on which pairs of samples go together, where "
                  "chance scores 0.",
           .statistic = reads<LabelPairs>(),
           .readout = &LabelPairs::scored<adjusted_rand>,
           .better = kHigher,
           .sampling = sampled::kCorrelation,
           .example = labels});

  all.add({.name = "NormalizedMutualInformation",
           .doc = "The mutual information of two clusterings, over a mean of their entropies.",
           .options = {"NormalizedInformationOptions",
                       {option::choice("average_method", "arithmetic",
                                       {"arithmetic", "geometric", "min", "max"})}},
           .statistic = reads<LabelPairs>(),
           .readout = &LabelPairs::scored<normalized_information>,
           .better = kHigher,
           .sampling = sampled::kBiased,
           .example = labels});

  all.add(
      {.name = "VMeasure",
       .doc = "The harmonic mean of homogeneity and completeness, of which beta weighs the second.",
       .options = {"VMeasureOptions", {option::positive(option::number("beta", 1))}},
       .statistic = reads<LabelPairs>(),
       .readout = &LabelPairs::scored<v_measure>,
       .better = kHigher,
       .sampling = sampled::kBiased,
       .example = labels});
  return all;
}

}  // namespace devmetrics::builtin
