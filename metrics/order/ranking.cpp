#include "metrics/order/ranking.h"

#include <algorithm>
#include <cmath>
#include <span>

#include "devmetrics/interrupt.h"

namespace devmetrics::ops {
namespace {

constexpr size_t kLongRun = 1 << 18;

/// Sorts, and returns the pairs that were out of order.
double sort_counting_swaps(std::span<double> values, std::span<double> spare) {
  if (values.size() < 2) return 0;
  if (values.size() > kLongRun) detail::allow_interrupt();
  const size_t half = values.size() / 2;
  double swaps = sort_counting_swaps(values.first(half), spare) +
                 sort_counting_swaps(values.subspan(half), spare);
  std::ranges::copy(values.first(half), spare.begin());
  for (size_t left = 0, right = half, out = 0; left < half; ++out) {
    const bool overtakes = right < values.size() && values[right] < spare[left];
    if (overtakes) swaps += static_cast<double>(half - left);
    values[out] = overtakes ? values[right++] : spare[left++];
  }
  return swaps;
}

/// So that it can be interrupted.
template <class T>
void sort_in_steps(std::span<T> values) {
  detail::allow_interrupt();
  if (values.size() <= kLongRun) return std::ranges::sort(values), void();
  const size_t half = values.size() / 2;
  std::ranges::nth_element(values, values.begin() + static_cast<int64_t>(half));
  sort_in_steps(values.first(half));
  sort_in_steps(values.subspan(half));
}

struct Ties {
  double pairs = 0;
  double distinct = 0;
};

template <class T, class Key = std::identity>
Ties ties_in(const std::vector<T>& sorted, Key key = {}) {
  Ties ties;
  for (size_t i = 0, run = 0; i < sorted.size(); ++i) {
    run = i > 0 && std::invoke(key, sorted[i]) == std::invoke(key, sorted[i - 1]) ? run + 1 : 0;
    ties.pairs += static_cast<double>(run);
    ties.distinct += run == 0 ? 1 : 0;
  }
  return ties;
}

}  // namespace

void require_whole(bool condition) {
  TORCH_CHECK_VALUE(condition, "the metric's loaded state is damaged; restore it from a copy");
}

at::Tensor ranks_of(const at::Tensor& values) {
  require_whole(!values.isnan().any().item<bool>());
  const auto given = values.accessor<double, 1>();
  std::vector<std::pair<double, int64_t>> sorted(given.size(0));
  for (int64_t i = 0; i < given.size(0); ++i) sorted[i] = {given[i], i};
  sort_in_steps(std::span(sorted));
  at::Tensor ranks = values.new_empty(values.sizes());
  auto* out = ranks.mutable_data_ptr<double>();
  for (size_t first = 0, end = 1; first < sorted.size(); first = end++) {
    while (end < sorted.size() && sorted[end].first == sorted[first].first) ++end;
    for (size_t i = first; i < end; ++i)
      out[sorted[i].second] = static_cast<double>(first + end + 1) / 2;
  }
  return ranks;
}

at::Tensor median_of(const at::Tensor& values) {
  const int64_t count = values.size(0);
  const auto smallest = [&](int64_t k) { return std::get<0>(values.kthvalue(k)); };
  const at::Tensor median = smallest((count + 1) / 2).div(2).add(smallest((count / 2) + 1), 0.5);
  return median.masked_fill(values.isnan().any(), NAN);
}

double kendall_tau(const at::Tensor& x, const at::Tensor& y, bool variant_c) {
  require_whole(x.sizes() == y.sizes() && !x.isnan().any().item<bool>() &&
                !y.isnan().any().item<bool>());
  using Pair = std::pair<double, double>;
  const auto xs = x.accessor<double, 1>();
  const auto ys = y.accessor<double, 1>();
  std::vector<Pair> pairs(xs.size(0));
  for (int64_t i = 0; i < xs.size(0); ++i) pairs[i] = {xs[i], ys[i]};
  sort_in_steps(std::span(pairs));
  std::vector<double> seconds(pairs.size());
  std::vector<double> spare(pairs.size());
  std::ranges::transform(pairs, seconds.begin(), &Pair::second);
  const double discordant = sort_counting_swaps(seconds, spare);
  const Ties in_x = ties_in(pairs, &Pair::first);
  const Ties in_y = ties_in(seconds);

  const auto n = static_cast<double>(pairs.size());
  const double all = n * (n - 1) / 2;
  const double excess = all - in_x.pairs - in_y.pairs + ties_in(pairs).pairs - (2 * discordant);
  const double levels = std::min(in_x.distinct, in_y.distinct);
  if (levels < 2) return NAN;
  return variant_c ? 2 * excess * levels / (n * n * (levels - 1))
                   : excess / std::sqrt((all - in_x.pairs) * (all - in_y.pairs));
}

}  // namespace devmetrics::ops
