#include "metrics/order/ranking.h"

#include <algorithm>
#include <cmath>
#include <span>

#include "devmetrics/interrupt.h"
#include "metrics/order/sort_keys.h"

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

/// For values that float32 holds, whose keys have room for their indices. Otherwise it is
/// undefined.
at::Tensor ranks_of_floats(const at::Tensor& values) {
  constexpr uint64_t kIndex = (uint64_t{1} << kSpareKeyBits) - 1;
  const auto given = values.accessor<double, 1>();
  const auto count = static_cast<size_t>(given.size(0));
  if (count > kIndex) return {};
  std::vector<uint64_t> keys = room_for_keys(count);
  for (size_t i = 0; i < count; ++i) {
    const uint64_t key = key_of(-given[static_cast<int64_t>(i)]);
    if ((key & kIndex) != 0) return {};
    keys[i] = key | i;
  }
  sort_keys(keys, kSpareKeyBits);
  at::Tensor ranks = values.new_empty(values.sizes());
  auto* out = ranks.mutable_data_ptr<double>();
  for (size_t first = 0, end = 1; first < count; first = end++) {
    while (end < count && (keys[end] ^ keys[first]) <= kIndex) ++end;
    for (size_t i = first; i < end; ++i)
      out[keys[i] & kIndex] = static_cast<double>(first + end + 1) / 2;
  }
  return ranks;
}

/// The values from about the 48th to about the 52nd percentile, by a sample, and how many are
/// below.
std::pair<std::vector<double>, int64_t> around_the_middle(std::span<const double> values) {
  constexpr size_t kSampled = 8192;
  constexpr size_t kMargin = 180;  // four standard deviations
  std::vector<double> sample(kSampled);
  for (size_t i = 0; i < kSampled; ++i) sample[i] = values[i * 2654435761U % values.size()];
  std::ranges::nth_element(sample, sample.begin() + (kSampled / 2) - kMargin);
  const double low = sample[(kSampled / 2) - kMargin];
  std::ranges::nth_element(sample, sample.begin() + (kSampled / 2) + kMargin);
  const double high = sample[(kSampled / 2) + kMargin];
  std::vector<double> middle;
  int64_t below = 0;
  for (size_t first = 0; first < values.size(); first += kSampled) {
    size_t kept = 0;
    for (const double value : values.subspan(first, std::min(kSampled, values.size() - first))) {
      sample[kept] = value;
      below += static_cast<int64_t>(value < low);
      kept += static_cast<size_t>(value >= low) & static_cast<size_t>(value <= high);
    }
    middle.insert(middle.end(), sample.begin(), sample.begin() + static_cast<int64_t>(kept));
  }
  return {std::move(middle), below};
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
  require_whole(!std::isnan(values.sum().item<double>()) || !values.isnan().any().item<bool>());
  if (at::Tensor ranks = ranks_of_floats(values); ranks.defined()) return ranks;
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
  const at::Tensor dense = values.contiguous();
  if (count == 0 || (std::isnan(dense.sum().item<double>()) && dense.isnan().any().item<bool>()))
    return values.new_full({}, NAN);
  const std::span all(dense.const_data_ptr<double>(), static_cast<size_t>(count));
  std::vector<double> middle;
  int64_t below = 0;
  if (count > 1 << 16) std::tie(middle, below) = around_the_middle(all);
  if ((count - 1) / 2 < below || count / 2 >= below + std::ssize(middle)) {
    middle.assign(all.begin(), all.end());
    below = 0;
  }
  const auto upper = middle.begin() + ((count / 2) - below);
  std::ranges::nth_element(middle, upper);
  const double lower = count % 2 == 0 ? *std::max_element(middle.begin(), upper) : *upper;
  return values.new_full({}, (lower / 2) + (*upper / 2));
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
