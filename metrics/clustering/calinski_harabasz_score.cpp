#include <ATen/TensorOperators.h>

#include "devmetrics/metrics/clustering.h"

namespace devmetrics::metrics {

CalinskiHarabaszScore::CalinskiHarabaszScore(const Options& options)
    : MetricOf("CalinskiHarabaszScore", options) {}

at::Tensor CalinskiHarabaszScore::score(const Clusters& clusters) const {
  const at::Tensor centred = clusters.features - clusters.features.mean(0);
  const at::Tensor centroids = clusters.means(centred);
  const at::Tensor between = (centroids.square().sum(1) * clusters.sizes).sum();
  const at::Tensor within =
      (centred - centroids.index_select(0, clusters.of_sample)).square().sum();
  return (between / (centroids.size(0) - 1)) / (within / (centred.size(0) - centroids.size(0)));
}

}  // namespace devmetrics::metrics
