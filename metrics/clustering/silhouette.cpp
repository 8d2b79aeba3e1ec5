#include <ATen/TensorOperators.h>
#include <ATen/ops/arange.h>
#include <ATen/ops/cdist.h>

#include "devmetrics/interrupt.h"
#include "metrics/clustering/distances.h"
#include "metrics/clustering/kept_clusters.h"

namespace devmetrics::builtin {
namespace {

// A GEMM gives a squared distance to about 1e-16 of the points' squared length.
constexpr double kLeastSquaredShare = 1e-5;

/// For some samples, the mean distance to their own cluster and to the nearest other.
struct Nearness {
  at::Tensor within;  ///< NaN for a sample that is alone in its cluster.
  at::Tensor nearest;
};

/// `between(others, some)` gives a table of distances.
template <class Between>
Nearness nearness_of(const at::Tensor& chosen, const at::Tensor& points, const Clusters& clusters,
                     int64_t rows_at_once, Between between) {
  const at::Tensor some = points.index_select(0, chosen);
  const at::Tensor sums = points.new_zeros({clusters.sizes.size(0), some.size(0)});
  const auto samples = chosen.accessor<int64_t, 1>();
  for (int64_t row = 0; row < points.size(0); row += rows_at_once) {
    detail::allow_interrupt();
    const at::Tensor distances = between(points.slice(0, row, row + rows_at_once), some);
    auto cells = distances.accessor<double, 2>();
    for (int64_t i = 0; i < samples.size(0); ++i) {
      if (samples[i] >= row && samples[i] < row + rows_at_once) cells[samples[i] - row][i] = 0;
    }
    sums.index_add_(0, clusters.of_sample.slice(0, row, row + rows_at_once), distances);
  }
  const at::Tensor own = clusters.of_sample.take(chosen).unsqueeze(0);
  return {(sums.gather(0, own) / (clusters.sizes.take(own) - 1)).flatten(),
          (sums / clusters.sizes.unsqueeze(1)).scatter_(0, own, HUGE_VAL).amin(0)};
}

}  // namespace

// Between unit vectors a squared distance is twice the cosine distance, and the score has no scale.
at::Tensor silhouette(const Clusters& clusters, const std::string& metric) {
  const bool is_cosine = metric == "cosine";
  const bool is_manhattan = metric == "manhattan";
  const at::Tensor& given = clusters.features;
  const at::Tensor points = is_cosine ? given / given.norm(2, 1, /*keepdim=*/true) : given;
  const at::Tensor centred = is_manhattan ? points : points - ops::centre_of(points);
  const auto quickly = [&](const at::Tensor& others, const at::Tensor& some) {
    if (is_manhattan) return at::cdist(others, some, 1);
    const at::Tensor squares = ops::squared_distances(others, some);
    return is_cosine ? squares : squares.sqrt_();
  };
  const auto exactly = [&](const at::Tensor& others, const at::Tensor& some) {
    const at::Tensor distances = at::cdist(others, some, 2, ops::kWithoutGemm);
    return is_cosine ? distances.square_() : distances;
  };

  const int64_t samples = points.size(0);
  // The table of distances is cut both ways, since a narrow strip is slow to sum by cluster.
  const int64_t block =
      std::clamp<int64_t>(ops::kDistancesAtOnce / clusters.sizes.size(0), 32, 256);
  const int64_t rows = ops::kDistancesAtOnce / block;
  const at::Tensor numbers = at::arange(samples);
  at::Tensor total = points.new_zeros({});
  for (int64_t first = 0; first < samples; first += block) {
    const at::Tensor chosen = numbers.slice(0, first, first + block);
    const auto [within, nearest] = nearness_of(chosen, centred, clusters, rows, quickly);
    const at::Tensor least = within.fmin(nearest);
    const at::Tensor lengths = centred.slice(0, first, first + block).square().sum(1);
    const at::Tensor doubtful =
        (is_cosine ? least : least.square()).lt(kLeastSquaredShare * lengths).nonzero().flatten();
    if (!is_manhattan && doubtful.numel() > 0) {
      const Nearness again = nearness_of(chosen.take(doubtful), points, clusters, rows, exactly);
      within.index_copy_(0, doubtful, again.within);
      nearest.index_copy_(0, doubtful, again.nearest);
    }
    const at::Tensor is_alone = clusters.sizes.take(clusters.of_sample.take(chosen)).eq(1);
    total += ((nearest - within) / nearest.maximum(within))
                 .masked_fill(is_alone | nearest.eq(within), 0)
                 .sum();
  }
  return total / samples;
}

}  // namespace devmetrics::builtin
