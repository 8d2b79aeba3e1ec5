#include "ops/ranking.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "devmetrics/interrupt.h"
#include "kernels/cpu/threads.h"
#include "ops/memory.h"

namespace devmetrics::ops {
namespace {

constexpr size_t kLongRun = 1 << 18;
constexpr uint64_t kSign = uint64_t{1} << 63;

// Keys rise as scores fall. They are negated rather than inverted, which keeps the low bits of a
// float32 zero, so that the sort can skip them.
uint64_t key_of(double score) {
  const auto bits = std::bit_cast<uint64_t>(score);
  return (bits & kSign) != 0 ? bits : kSign - bits;
}

double score_of(uint64_t key) { return std::bit_cast<double>(key > kSign ? key : kSign - key); }

std::vector<uint64_t> room_for_keys(size_t count) {
  std::vector<uint64_t> keys;
  keys.reserve(count);
  prefer_huge_pages(keys.data(), count * sizeof(uint64_t));
  keys.resize(count);
  return keys;
}

/// By radix: at::sort would carry indices along, and takes several times as long.
void sort_keys(std::vector<uint64_t>& keys) {
  constexpr int kDigitBits = 11;
  constexpr uint64_t kDigit = (1 << kDigitBits) - 1;
  if (keys.size() <= kDigit) return std::ranges::sort(keys), void();
  uint64_t varying = 0;
  for (const uint64_t key : keys) varying |= key ^ keys.front();
  std::vector<uint64_t> spare = room_for_keys(keys.size());
  while (varying != 0) {
    detail::allow_interrupt();
    const int shift = std::countr_zero(varying);
    varying &= ~(kDigit << shift);
    std::vector<size_t> starts(kDigit + 1);
    for (const uint64_t key : keys) ++starts[(key >> shift) & kDigit];
    std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), size_t{0});
    for (const uint64_t key : keys) spare[starts[(key >> shift) & kDigit]++] = key;
    keys.swap(spare);
  }
}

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

/// Only a loaded state that was tampered with can fail.
void require_whole(bool condition) {
  TORCH_CHECK_VALUE(condition, "the metric's loaded state is damaged; restore it from a copy");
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

Curve::Curve(const at::Tensor& scores, const at::Tensor& labels) {
  require_whole(scores.sizes() == labels.sizes());
  const auto values = scores.accessor<double, 1>();
  const auto classes = labels.accessor<int8_t, 1>();
  detail::allow_interrupt();
  kernels::cpu::on_threads(2, values.size(0) > 50000 ? 1 : 2, [&](int64_t begin, int64_t end) {
    for (int64_t label = begin; label < end; ++label) {
      size_t count = 0;
      for (int64_t i = 0; i < classes.size(0); ++i) count += classes[i] == label ? 1 : 0;
      std::vector<uint64_t> keys = room_for_keys(count + 1);
      count = 0;
      for (int64_t i = 0; i < classes.size(0); ++i) {  // with no branch, which labels would mislead
        keys[count] = key_of(values[i]);
        count += classes[i] == label ? 1 : 0;
      }
      keys.pop_back();
      sort_keys(keys);
      keys_[label] = std::move(keys);
    }
  });
  negatives_ = static_cast<double>(keys_[0].size());
  positives_ = static_cast<double>(keys_[1].size());
}

Curve::Curve(const at::Tensor& counts, double lowest, double highest) {
  const auto table = counts.accessor<int64_t, 2>();
  require_whole(table.size(0) == 2);
  const int64_t bins = table.size(1);
  for (int64_t bin = bins - 1; bin >= 0; --bin) {
    if (table[0][bin] + table[1][bin] == 0) continue;
    negatives_ += static_cast<double>(table[0][bin]);
    positives_ += static_cast<double>(table[1][bin]);
    binned_.push_back(
        {std::lerp(lowest, highest, static_cast<double>(bin) / static_cast<double>(bins)),
         positives_, negatives_});
  }
}

void Curve::for_each_point(const std::function<void(const CurvePoint&)>& visit) const {
  for (const CurvePoint& point : binned_) visit(point);
  const auto at = [&](int label, size_t index) {
    return index < keys_[label].size() ? keys_[label][index] : UINT64_MAX;
  };
  size_t negatives = 0;
  size_t positives = 0;
  for (uint64_t key = std::min(at(0, 0), at(1, 0)); key != UINT64_MAX;) {
    negatives += at(0, negatives) == key ? 1 : 0;
    positives += at(1, positives) == key ? 1 : 0;
    const uint64_t next = std::min(at(0, negatives), at(1, positives));
    if (next != key)
      visit({score_of(key), static_cast<double>(positives), static_cast<double>(negatives)});
    key = next;
  }
}

double Curve::area_under_roc() const {
  CurvePoint last{};
  double twice_area = 0;
  for_each_point([&](const CurvePoint& point) {
    twice_area += (point.negatives - last.negatives) * (point.positives + last.positives);
    last = point;
  });
  return twice_area / (2 * positives_ * negatives_);
}

double Curve::average_precision(std::span<const double> recalls) const {
  double area = 0;
  double reached = 0;
  for_each_point([&](const CurvePoint& point) {
    double recall = point.positives / positives_;
    if (!recalls.empty()) {  // the highest of them that this point reaches
      const auto above = std::ranges::upper_bound(recalls, recall);
      recall = above == recalls.begin() ? 0 : above[-1];
    }
    area += (recall - reached) * point.positives / (point.positives + point.negatives);
    reached = recall;
  });
  return positives_ > 0 ? area : NAN;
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
