#include <ATen/TensorOperators.h>
#include <ATen/ops/cdist.h>

#include "devmetrics/interrupt.h"
#include "devmetrics/metrics/clustering.h"
#include "ops/distances.h"

namespace devmetrics::metrics {

DaviesBouldinScore::DaviesBouldinScore(const Options& options)
    : MetricOf("DaviesBouldinScore", options) {}

at::Tensor DaviesBouldinScore::score(const Clusters& clusters) const {
  const at::Tensor centroids = clusters.means(clusters.features);
  const at::Tensor spreads =
      clusters.means((clusters.features - centroids.index_select(0, clusters.of_sample))
                         .norm(2, 1, /*keepdim=*/true));
  const int64_t count = centroids.size(0);
  const int64_t block = std::max<int64_t>(ops::kDistancesAtOnce / count, 1);
  at::Tensor total = centroids.new_zeros({});
  for (int64_t first = 0; first < count; first += block) {
    devmetrics::detail::allow_interrupt();
    constexpr int64_t kWithoutGemm = 2;
    const at::Tensor ratios =
        (spreads.slice(0, first, first + block) + spreads.t()) /
        at::cdist(centroids.slice(0, first, first + block), centroids, 2, kWithoutGemm);
    ratios.diagonal(first).zero_();
    total += ratios.amax(1).sum();
  }
  return total / count;
}

}  // namespace devmetrics::metrics
