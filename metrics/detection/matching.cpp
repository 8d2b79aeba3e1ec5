#include "metrics/detection/matching.h"

#include <algorithm>
#include <tuple>

#include "devmetrics/interrupt.h"

namespace devmetrics::ops {
namespace {

double box_area(const Box& box) {
  return (box.corners[2] - box.corners[0]) * (box.corners[3] - box.corners[1]);
}

/// Against a crowd, the union is the detection alone.
double overlap(const Box& detection, const Box& object) {
  const auto extent = [&](int axis) {
    return std::min(detection.corners[axis + 2], object.corners[axis + 2]) -
           std::max(detection.corners[axis], object.corners[axis]);
  };
  if (extent(0) <= 0 || extent(1) <= 0) return 0;
  const double shared = extent(0) * extent(1);
  return shared /
         (object.is_crowd ? box_area(detection) : box_area(detection) + box_area(object) - shared);
}

bool counts_in(const Box& object, const AreaRange& range) {
  return !object.is_crowd && range.holds(object.area);
}

/// `taken` has the same bits for each object as the outcome's masks.
void match(const Matching& matching, const Box& detection, std::span<const Box> objects,
           std::span<uint64_t> taken, Outcome& outcome) {
  std::vector<double> overlaps;
  for (const Box& object : objects) overlaps.push_back(overlap(detection, object));
  uint64_t bit = 1;
  for (const AreaRange& range : matching.areas) {
    for (const double threshold : matching.iou_thresholds) {
      // An object that counts beats any that is ignored, and among equals the last wins.
      std::pair best(false, -1.0);
      size_t found = objects.size();
      for (size_t i = 0; i < objects.size(); ++i) {
        if (overlaps[i] < std::min(threshold, 1 - 1e-10) || (taken[i] & bit) != 0) continue;
        const std::pair claim(counts_in(objects[i], range), overlaps[i]);
        if (claim >= best) std::tie(best, found) = std::pair(claim, i);
      }
      if (found == objects.size()) {
        if (range.holds(detection.area)) outcome.false_mask |= bit;
      } else {
        if (!objects[found].is_crowd) taken[found] |= bit;
        if (best.first) outcome.true_mask |= bit;
      }
      bit <<= 1;
    }
  }
}

/// `precisions` has one at each true detection. At each recall it takes the best from there on.
double interpolated_mean(std::vector<double>& precisions, double objects,
                         std::span<const double> recalls) {
  for (size_t i = precisions.size(); i > 1; --i)
    precisions[i - 2] = std::max(precisions[i - 2], precisions[i - 1]);
  double total = 0;
  size_t next = 0;
  for (const double recall : recalls) {
    while (next < precisions.size() && static_cast<double>(next + 1) / objects < recall) ++next;
    if (next < precisions.size()) total += precisions[next];
  }
  return total / static_cast<double>(recalls.size());
}

}  // namespace

void Matches::add_image(const Matching& matching, std::vector<Box> detections,
                        std::vector<Box> objects) {
  std::ranges::sort(detections, {},
                    [](const Box& box) { return std::tuple(box.label, -box.score, box.index); });
  std::ranges::sort(objects, {}, [](const Box& box) { return std::pair(box.label, box.index); });
  for (const Box& object : objects) {
    Truth& truth = truths.emplace_back(Truth{object.label, 0});
    for (size_t i = 0; i < matching.areas.size(); ++i)
      truth.area_mask |= uint64_t{counts_in(object, matching.areas[i])} << i;
  }
  std::vector<uint64_t> taken(objects.size());
  int64_t rank = 0;
  for (size_t i = 0; i < detections.size(); ++i) {
    const Box& detection = detections[i];
    rank = i > 0 && detections[i - 1].label == detection.label ? rank + 1 : 0;
    if (rank >= matching.most_detections) continue;
    const auto same = std::ranges::equal_range(objects, detection.label, {}, &Box::label);
    scores.push_back(detection.score);
    match(matching, detection, same, std::span(taken).subspan(same.begin() - objects.begin()),
          outcomes.emplace_back(Outcome{detection.label, rank, 0, 0}));
  }
}

DetectionRanking::DetectionRanking(std::span<const double> scores,
                                   std::span<const Outcome> outcomes, std::span<const Truth> truths)
    : truths_(truths.begin(), truths.end()) {
  std::vector<std::tuple<int64_t, double, size_t>> order;
  order.reserve(scores.size());
  for (size_t i = 0; i < scores.size(); ++i) order.emplace_back(outcomes[i].label, -scores[i], i);
  std::ranges::sort(order);
  outcomes_.reserve(order.size());
  for (const auto& each : order) outcomes_.push_back(outcomes[std::get<2>(each)]);
  std::ranges::sort(truths_, {}, &Truth::label);
}

std::vector<DetectionRanking::Scores> DetectionRanking::scores(
    size_t area, size_t thresholds, int64_t most_detections,
    std::span<const double> recalls) const {
  std::vector<Scores> totals(thresholds, Scores{0, 0});
  std::vector<double> precisions;
  double classes = 0;
  for (auto next = truths_.begin(); next != truths_.end();) {
    const int64_t label = next->label;
    double objects = 0;
    for (; next != truths_.end() && next->label == label; ++next)
      objects += static_cast<double>((next->area_mask >> area) & 1);
    if (objects == 0) continue;
    detail::allow_interrupt();
    classes += 1;
    const auto ranked = std::ranges::equal_range(outcomes_, label, {}, &Outcome::label);
    for (size_t threshold = 0; threshold < thresholds; ++threshold) {
      const uint64_t bit = uint64_t{1} << ((area * thresholds) + threshold);
      precisions.clear();
      double seen = 0;
      for (const Outcome& outcome : ranked) {
        if (outcome.rank >= most_detections) continue;
        seen += ((outcome.true_mask | outcome.false_mask) & bit) != 0 ? 1 : 0;
        if ((outcome.true_mask & bit) != 0)
          precisions.push_back(static_cast<double>(precisions.size() + 1) / seen);
      }
      totals[threshold].recall += static_cast<double>(precisions.size()) / objects;
      totals[threshold].precision += interpolated_mean(precisions, objects, recalls);
    }
  }
  for (Scores& total : totals) total = {total.precision / classes, total.recall / classes};
  return totals;
}

}  // namespace devmetrics::ops
