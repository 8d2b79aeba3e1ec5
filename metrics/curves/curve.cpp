#include "metrics/curves/curve.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "devmetrics/interrupt.h"
#include "kernels/cpu/threads.h"
#include "metrics/order/ranking.h"
#include "metrics/order/sort_keys.h"

namespace devmetrics::ops {
namespace {

/// The pairs in which the negative's key is below the positive's plus `slack`. Both are sorted.
uint64_t negatives_ahead(std::span<const uint64_t> negatives, std::span<const uint64_t> positives,
                         uint64_t slack) {
  struct Merge {
    size_t negative;
    size_t positive;
    size_t end;
  };
  uint64_t pairs = 0;
  const auto goes_on = [&](const Merge& at) {
    return at.negative < negatives.size() && at.positive < at.end;
  };
  const auto step = [&](Merge& at) {
    const uint64_t is_ahead = negatives[at.negative] < positives[at.positive] + slack ? 1 : 0;
    pairs += at.negative & (is_ahead - 1);
    at.negative += is_ahead;
    at.positive += 1 - is_ahead;
  };
  // Each step waits for the one before, so three parts of the positives are merged side by side.
  const auto part = [&](size_t which) {
    const size_t first = positives.size() * which / 3;
    const auto start = first < positives.size()
                           ? std::ranges::lower_bound(negatives, positives[first])
                           : negatives.end();
    return Merge{static_cast<size_t>(start - negatives.begin()), first,
                 positives.size() * (which + 1) / 3};
  };
  Merge a = part(0);
  Merge b = part(1);
  Merge c = part(2);
  while (goes_on(a) && goes_on(b) && goes_on(c)) {
    step(a);
    step(b);
    step(c);
  }
  for (Merge rest : {a, b, c}) {
    while (goes_on(rest)) step(rest);
    pairs += rest.negative * (rest.end - rest.positive);
  }
  return pairs;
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

Curve::Curve(const at::Tensor& scores, const at::Tensor& labels, const at::Tensor& weights) {
  require_whole(scores.sizes() == labels.sizes() && scores.sizes() == weights.sizes());
  detail::allow_interrupt();
  const at::Tensor sorted = scores.argsort(/*stable=*/true, 0, /*descending=*/true);
  const auto order = sorted.accessor<int64_t, 1>();
  const auto values = scores.accessor<double, 1>();
  const auto classes = labels.accessor<int8_t, 1>();
  const auto amounts = weights.accessor<double, 1>();
  for (int64_t place = 0; place < order.size(0); ++place) {
    const int64_t i = order[place];
    if (classes[i] != 0 && classes[i] != 1) continue;
    (classes[i] == 1 ? positives_ : negatives_) += amounts[i];
    if (points_.empty() || points_.back().threshold != values[i]) points_.emplace_back();
    points_.back() = {values[i], positives_, negatives_};
  }
}

Curve::Curve(const at::Tensor& counts, double lowest, double highest) {
  const auto table = counts.accessor<double, 2>();
  require_whole(table.size(0) == 2);
  const int64_t bins = table.size(1);
  for (int64_t bin = bins - 1; bin >= 0; --bin) {
    if (table[0][bin] + table[1][bin] == 0) continue;
    negatives_ += table[0][bin];
    positives_ += table[1][bin];
    points_.push_back(
        {std::lerp(lowest, highest, static_cast<double>(bin) / static_cast<double>(bins)),
         positives_, negatives_});
  }
}

void Curve::for_each_point(const std::function<void(const CurvePoint&)>& visit) const {
  for (const CurvePoint& point : points_) visit(point);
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
  if (points_.empty()) {
    // A positive beats the negatives after it, and ties with those that equal it. Counting with
    // the ties on either side in turn needs no branch.
    std::array<uint64_t, 2> ahead{};
    kernels::cpu::on_threads(2, positives_ + negatives_ > 50000 ? 1 : 2,
                             [&](int64_t begin, int64_t end) {
                               for (int64_t ties = begin; ties < end; ++ties)
                                 ahead.at(ties) = negatives_ahead(keys_[0], keys_[1], ties);
                             });
    const double pairs = 2 * positives_ * negatives_;
    return (pairs - static_cast<double>(ahead[0]) - static_cast<double>(ahead[1])) / pairs;
  }
  CurvePoint last{};
  double twice_area = 0;
  for_each_point([&](const CurvePoint& point) {
    twice_area += (point.negatives - last.negatives) * (point.positives + last.positives);
    last = point;
  });
  return twice_area / (2 * positives_ * negatives_);
}

double Curve::partial_area_under_roc(double highest_rate) const {
  const double limit = highest_rate * negatives_;
  CurvePoint last{};
  double twice_area = 0;
  for_each_point([&](const CurvePoint& point) {
    const double width = std::min(point.negatives, limit) - last.negatives;
    if (width > 0) {
      const double reached =
          std::lerp(last.positives, point.positives, width / (point.negatives - last.negatives));
      twice_area += width * (last.positives + reached);
    }
    last = point;
  });
  const double by_chance = highest_rate * highest_rate / 2;
  const double area = twice_area / (2 * positives_ * negatives_);
  return (1 + ((area - by_chance) / (highest_rate - by_chance))) / 2;
}

double Curve::equal_error_rate(bool interpolates) const {
  if (positives_ == 0 || negatives_ == 0) return NAN;
  // The gap between the two rates rises along the curve. It is scaled so that counts stay exact.
  const auto gap = [&](const CurvePoint& point) {
    return (point.negatives * positives_) - ((positives_ - point.positives) * negatives_);
  };
  const auto mean_rate = [&](const CurvePoint& point) {
    return ((point.negatives / negatives_) + 1 - (point.positives / positives_)) / 2;
  };
  CurvePoint before{};
  std::optional<CurvePoint> after;
  for_each_point([&](const CurvePoint& point) {
    if (gap(point) < 0) before = point;
    if (gap(point) >= 0 && !after) after = point;
  });
  const double share = gap(before) / (gap(before) - gap(after.value_or(before)));
  return std::lerp(mean_rate(before), mean_rate(after.value_or(before)),
                   interpolates  ? share
                   : share > 0.5 ? 1
                                 : 0);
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

}  // namespace devmetrics::ops
