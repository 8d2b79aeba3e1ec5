#include <ATen/ops/cat.h>
#include <ATen/ops/tensor.h>

#include <bit>
#include <numeric>
#include <random>

#include "devmetrics/interrupt.h"
#include "metrics/generative/kept_features.h"

namespace devmetrics::builtin {
namespace {

constexpr uint32_t kSubsetSeed = 2020;  // torch-fidelity's

/// The first `size` of the permutation that NumPy's RandomState would give.
at::Tensor drawn_subset(std::mt19937& random, int64_t count, int64_t size) {
  std::vector<int64_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  for (auto last = static_cast<uint64_t>(count - 1); last > 0; --last) {
    uint64_t other = UINT64_MAX;
    while (other > last) other = random() & (std::bit_ceil(last + 1) - 1);
    std::swap(order[last], order[other]);
  }
  return at::tensor(at::IntArrayRef(order).slice(0, size), at::kLong);
}

/// Rows of features, and for each row whether it is in each subset.
struct Subsets {
  at::Tensor rows;
  at::Tensor members;  // (rows, subsets), of 0 and 1

  Subsets block(int64_t first, int64_t size) const {
    return {rows.slice(0, first, first + size), members.slice(0, first, first + size)};
  }
};

struct SubsetKernel : PolynomialKernel {
  /// For each subset, the mean over its pairs of different samples.
  at::Tensor means(const Subsets& one, const Subsets& other) const {
    const bool is_own = &one == &other;
    // Small blocks waste less of the symmetry, and large ones multiply faster.
    const int64_t step = is_own && one.rows.size(0) <= 2048 ? 256 : 1024;
    at::Tensor totals = one.rows.new_zeros({one.members.size(1)}, at::kDouble);
    for (int64_t i = 0; i < one.rows.size(0); i += step) {
      for (int64_t j = is_own ? i : 0; j < other.rows.size(0); j += step) {
        detail::allow_interrupt();
        const Subsets left = one.block(i, step);
        const Subsets right = other.block(j, step);
        const at::Tensor values = left.rows.mm(right.rows.t()).mul_(gamma).add_(coef).pow_(degree);
        if (is_own && i == j) values.diagonal().zero_();
        const at::Tensor of_rows = values.mm(right.members).mul_(left.members);
        totals.add_(of_rows.sum(0, /*keepdim=*/false, at::kDouble), is_own && i != j ? 2 : 1);
      }
    }
    return totals.div(one.members.sum(0)).div(other.members.sum(0).sub(is_own ? 1 : 0));
  }

  at::Tensor distances(const std::array<Subsets, 2>& sides) const {
    return means(sides[0], sides[0])
        .add(means(sides[1], sides[1]))
        .sub(means(sides[0], sides[1]), 2);
  }
};

}  // namespace

at::Tensor kernel_distances(const std::array<at::Tensor, 2>& rows, const PolynomialKernel& options,
                            int64_t count, int64_t size,
                            c10::function_ref<at::Tensor(int64_t)> draw) {
  const SubsetKernel kernel{options};
  const int64_t all = rows[0].size(0) + rows[1].size(0);
  // Subsets that overlap much share one pass over all the pairs.
  const bool overlap = std::pow(static_cast<double>(all) / 2 / static_cast<double>(size), 2) <
                           static_cast<double>(count) &&
                       count <= 1024;
  std::array<Subsets, 2> sides;
  for (size_t side = 0; overlap && side < sides.size(); ++side)
    sides[side] = {rows[side], rows[side].new_zeros({rows[side].size(0), count})};
  std::vector<at::Tensor> distances;
  for (int64_t subset = 0; subset < count; ++subset) {
    for (size_t side = 0; side < sides.size(); ++side) {
      const at::Tensor drawn = draw(rows[side].size(0));
      if (overlap) {
        sides[side].members.select(1, subset).index_fill_(0, drawn, 1);
      } else {
        sides[side] = {rows[side].index_select(0, drawn), rows[side].new_ones({drawn.size(0), 1})};
      }
    }
    if (!overlap || subset + 1 == count) distances.push_back(kernel.distances(sides));
  }
  return at::cat(distances);
}

at::Tensor kernel_distances(const KeptFeatures& features, const State& state) {
  const std::array rows = features.rows(state, 2);
  const PolynomialKernel kernel{
      features.option<int64_t>("degree"),
      features.find_option<double>("gamma").value_or(1 / static_cast<double>(rows[0].size(1))),
      features.option<double>("coef")};
  const int64_t size = features.option<int64_t>("subset_size");
  const int64_t count =
      std::max(rows[0].size(0), rows[1].size(0)) <= size ? 1 : features.option<int64_t>("subsets");
  std::mt19937 random(kSubsetSeed);  // NOLINT(*-random-generator-seed): the value must repeat
  at::Tensor each = kernel_distances(rows, kernel, count, size, [&](int64_t among) {
    return drawn_subset(random, among, std::min(size, among));
  });
  TORCH_CHECK_VALUE(each.isfinite().all().item<bool>(), features.name(),
                    ": the features are so large that the kernel overflows; scale them down, or "
                    "lower gamma or degree");
  return each;
}

}  // namespace devmetrics::builtin
