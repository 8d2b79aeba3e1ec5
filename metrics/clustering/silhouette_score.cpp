#include <ATen/TensorOperators.h>
#include <ATen/ops/cdist.h>

#include "devmetrics/interrupt.h"
#include "devmetrics/metrics/clustering.h"
#include "ops/distances.h"
#include "ops/option_checks.h"

namespace devmetrics::metrics {

SilhouetteScore::SilhouetteScore(const Options& options) : MetricOf("SilhouetteScore", options) {
  ops::index_named(name(), "metric", options.metric,
                   std::array{"euclidean", "cosine", "manhattan"});
}

at::Tensor SilhouetteScore::score(const Clusters& clusters) const {
  const std::string& metric = options().metric;
  const at::Tensor& given = clusters.features;
  const at::Tensor all = metric == "cosine" ? given / given.norm(2, 1, /*keepdim=*/true)
                                            : given - ops::centre_of(given);
  const int64_t samples = all.size(0);
  const int64_t count = clusters.sizes.size(0);
  // The table of distances is cut both ways, since a narrow strip is slow to sum by cluster.
  const int64_t block = std::clamp<int64_t>(ops::kDistancesAtOnce / count, 32, 256);
  const int64_t rows = ops::kDistancesAtOnce / block;
  at::Tensor total = all.new_zeros({});
  for (int64_t first = 0; first < samples; first += block) {
    const at::Tensor some = all.slice(0, first, first + block);
    const at::Tensor sums = all.new_zeros({count, some.size(0)});
    for (int64_t row = 0; row < samples; row += rows) {
      devmetrics::detail::allow_interrupt();
      const at::Tensor others = all.slice(0, row, row + rows);
      const at::Tensor distances =
          metric == "manhattan" ? at::cdist(others, some, 1) : ops::squared_distances(others, some);
      // Between unit vectors that is twice the cosine distance, and the score has no scale.
      if (metric == "euclidean") distances.sqrt_();
      distances.diagonal(row - first).zero_();
      sums.index_add_(0, clusters.of_sample.slice(0, row, row + rows), distances);
    }
    const at::Tensor own = clusters.of_sample.slice(0, first, first + block).unsqueeze(0);
    const at::Tensor neighbours = clusters.sizes.take(own) - 1;
    const at::Tensor within = sums.gather(0, own) / neighbours;
    const at::Tensor nearest =
        (sums / clusters.sizes.unsqueeze(1)).scatter_(0, own, HUGE_VAL).amin(0);
    total += ((nearest - within) / nearest.maximum(within))
                 .masked_fill(neighbours.eq(0) | nearest.eq(within), 0)
                 .sum();
  }
  return total / samples;
}

}  // namespace devmetrics::metrics
