#include <ATen/ops/tensor.h>

#include <algorithm>

#include "devmetrics/interrupt.h"
#include "metrics/generative/kept_features.h"

namespace devmetrics::builtin {
namespace {

constexpr int64_t kRowsInBlock = 512;

// A squared distance is known to about this share of the squared lengths. One that is so close to a
// radius lies on it, as a copy of the neighbour that set the radius does.
constexpr double kDistanceNoise = 1e-13;

struct Points {
  /// Near the origin, products lose less to rounding.
  Points(const at::Tensor& features, const at::Tensor& origin)
      : rows(features.sub(origin)), squares(rows.square().sum(1)) {}

  int64_t size() const { return rows.size(0); }

  at::Tensor rows;
  at::Tensor squares;
};

/// Calls `use(i, j, squared distance, its doubt)` for each pair. Within one set, that is for i < j.
template <class Use>
void for_each_pair(const Points& one, const Points& other, Use use) {
  const bool is_own = &one == &other;
  const auto* left = one.squares.const_data_ptr<double>();
  const auto* right = other.squares.const_data_ptr<double>();
  for (int64_t top = 0; top < one.size(); top += kRowsInBlock) {
    for (int64_t first = is_own ? top : 0; first < other.size(); first += kRowsInBlock) {
      detail::allow_interrupt();
      const at::Tensor block = one.rows.slice(0, top, top + kRowsInBlock)
                                   .mm(other.rows.slice(0, first, first + kRowsInBlock).t());
      const int64_t end = first + block.size(1);
      for (int64_t i = top; i < top + block.size(0); ++i) {
        const double* products = block.const_data_ptr<double>() + ((i - top) * block.size(1));
        for (int64_t j = is_own ? std::max(first, i + 1) : first; j < end; ++j) {
          const double squares = left[i] + right[j];
          use(i, j, squares - (2 * products[j - first]), kDistanceNoise * squares);
        }
      }
    }
  }
}

/// The squared distance from each point to the k-th nearest of the others.
std::vector<double> squared_radii(const Points& points, int64_t k) {
  std::vector<double> radii(points.size(), HUGE_VAL);
  std::vector<double> heaps(points.size() * k, HUGE_VAL);
  const auto offer = [&](int64_t point, double distance) {
    const std::span heap = std::span(heaps).subspan(point * k, k);
    std::ranges::pop_heap(heap);
    heap.back() = distance;
    std::ranges::push_heap(heap);
    radii[point] = heap.front();
  };
  for_each_pair(points, points, [&](int64_t i, int64_t j, double distance, double /*doubt*/) {
    if (distance < radii[i]) offer(i, distance);
    if (distance < radii[j]) offer(j, distance);
  });
  return radii;
}

double share_marked(const std::vector<char>& marks) {
  return static_cast<double>(std::ranges::count(marks, 1)) / static_cast<double>(marks.size());
}

}  // namespace

at::Tensor manifold_figures(const KeptFeatures& features, const State& state) {
  const int64_t k = features.option<int64_t>("nearest_k");
  const std::array rows = features.rows(state, std::min(k, INT64_MAX - 1) + 1);
  const Points generated(rows[0], rows[1][0]);
  const Points real(rows[1], rows[1][0]);
  TORCH_CHECK_VALUE(generated.squares.max().add(real.squares.max()).mul(4).isfinite().item<bool>(),
                    features.name(),
                    ": the features are so large that their distances overflow; scale them down");
  const std::vector<double> generated_radii = squared_radii(generated, k);
  const std::vector<double> real_radii = squared_radii(real, k);
  std::vector<char> is_realistic(generated.size());
  std::vector<char> is_recalled(real.size());
  std::vector<char> is_covered(real.size());
  int64_t inside = 0;
  for_each_pair(real, generated, [&](int64_t i, int64_t j, double distance, double doubt) {
    if (distance + doubt < generated_radii[j]) is_recalled[i] = 1;
    if (distance + doubt >= real_radii[i]) return;
    is_realistic[j] = is_covered[i] = 1;
    ++inside;
  });
  const double density = static_cast<double>(inside) / static_cast<double>(k * generated.size());
  return at::tensor(
      {share_marked(is_realistic), share_marked(is_recalled), density, share_marked(is_covered)},
      at::kDouble);
}

}  // namespace devmetrics::builtin
