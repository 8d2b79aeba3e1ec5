#include "metrics/detection/matching.h"

#include <algorithm>
#include <tuple>

namespace devmetrics::ops {
namespace {

/// An object that a detection overlaps enough for the lowest threshold.
struct Candidate {
  const Object* object;
  double overlap;
  uint64_t* taken;  ///< It has the same bits as an outcome's masks.
};

double least_overlap(double threshold) { return std::min(threshold, 1 - 1e-10); }

bool counts_in(const Object& object, const AreaRange& range) {
  return !object.is_ignored && range.holds(object.area);
}

void match(const Matching& matching, const Object& detection, std::span<const Candidate> candidates,
           Outcome& outcome) {
  const size_t thresholds = matching.iou_thresholds.size();
  for (size_t area = 0; area < matching.areas.size(); ++area) {
    const AreaRange& range = matching.areas[area];
    uint64_t unmatched = ~uint64_t{0} >> (64 - thresholds) << (area * thresholds);
    for (size_t i = 0; i < thresholds && !candidates.empty(); ++i) {
      const uint64_t bit = uint64_t{1} << ((area * thresholds) + i);
      // An object that counts beats any that is ignored, and among equals the last wins.
      std::pair best(false, -1.0);
      const Candidate* found = nullptr;
      for (const Candidate& each : candidates) {
        if (each.overlap < least_overlap(matching.iou_thresholds[i]) || (*each.taken & bit) != 0)
          continue;
        const std::pair claim(counts_in(*each.object, range), each.overlap);
        if (claim >= best) std::tie(best, found) = std::pair(claim, &each);
      }
      if (found == nullptr) continue;
      unmatched &= ~bit;
      if (!found->object->is_crowd) *found->taken |= bit;
      if (best.first) outcome.true_mask |= bit;
    }
    if (range.holds(detection.area)) outcome.false_mask |= unmatched;
  }
}

}  // namespace

void Matches::add_image(const Matching& matching, Objects detections, Objects objects) {
  std::vector<Object>& found = detections.all;
  std::vector<Object>& wanted = objects.all;
  std::ranges::sort(found, {}, [](const Object& each) {
    return std::tuple(each.label, -each.score, each.index);
  });
  std::ranges::sort(wanted, {},
                    [](const Object& each) { return std::pair(each.label, each.index); });
  for (const Object& object : wanted) {
    Truth& truth = truths.emplace_back(Truth{object.label, 0});
    for (size_t i = 0; i < matching.areas.size(); ++i)
      truth.area_mask |= uint64_t{counts_in(object, matching.areas[i])} << i;
  }
  const Overlap overlap_of{matching.type, matching.sigmas, detections, objects};
  std::vector<uint64_t> taken(wanted.size());
  std::vector<Candidate> candidates;
  int64_t rank = 0;
  for (size_t i = 0; i < found.size(); ++i) {
    const Object& detection = found[i];
    rank = i > 0 && found[i - 1].label == detection.label ? rank + 1 : 0;
    if (rank >= matching.most_detections) continue;
    candidates.clear();
    for (const Object& object :
         std::ranges::equal_range(wanted, detection.label, {}, &Object::label)) {
      const double overlap = overlap_of(detection, object);
      if (overlap >= least_overlap(matching.iou_thresholds.front()))
        candidates.push_back({&object, overlap, &taken[object.index]});
    }
    scores.push_back(detection.score);
    match(matching, detection, candidates,
          outcomes.emplace_back(Outcome{detection.label, rank, 0, 0}));
  }
}

}  // namespace devmetrics::ops
