#include "metrics/detection/ranking.h"

#include <ATen/ops/full.h>

#include <algorithm>
#include <bit>
#include <numeric>
#include <unordered_map>

#include "devmetrics/interrupt.h"
#include "kernels/cpu/threads.h"

namespace devmetrics::ops {
namespace {

constexpr int64_t kClassesForEachThread = 4;

/// `precisions` has one at each true detection. At each recall it takes the best from there on.
void interpolate(std::vector<double>& precisions, double objects, std::span<const double> recalls,
                 std::vector<double>& curve) {
  for (size_t i = precisions.size(); i > 1; --i)
    precisions[i - 2] = std::max(precisions[i - 2], precisions[i - 1]);
  curve.clear();
  size_t next = 0;
  for (const double recall : recalls) {
    while (next < precisions.size() && static_cast<double>(next + 1) / objects < recall) ++next;
    curve.push_back(next < precisions.size() ? precisions[next] : 0);
  }
}

}  // namespace

DetectionRanking::DetectionRanking(std::span<const double> scores,
                                   std::span<const Outcome> outcomes, std::span<const Truth> truths,
                                   size_t thresholds, std::span<const double> recalls)
    : thresholds_(thresholds), recalls_(recalls) {
  std::unordered_map<int64_t, size_t> places;
  for (const Truth& truth : truths) {
    if (places.try_emplace(truth.label).second) labels_.push_back(truth.label);
  }
  std::ranges::sort(labels_);
  for (size_t i = 0; i < labels_.size(); ++i) places[labels_[i]] = i;
  classes_.resize(labels_.size());
  for (const Truth& truth : truths) {
    auto& objects = classes_[places[truth.label]].objects;
    for (size_t area = 0; area < objects.size(); ++area)
      objects[area] += static_cast<double>((truth.area_mask >> area) & 1);
  }
  std::vector<std::vector<Ranked>> ranked(labels_.size());
  for (size_t i = 0; i < outcomes.size(); ++i) {
    if (const auto place = places.find(outcomes[i].label); place != places.end())
      ranked[place->second].push_back({scores[i], &outcomes[i]});
  }
  kernels::cpu::on_threads(
      std::ssize(ranked), kClassesForEachThread, [&](int64_t begin, int64_t end) {
        for (int64_t i = begin; i < end; ++i) {
          std::ranges::sort(ranked[i], [](const Ranked& a, const Ranked& b) {
            return a.score != b.score ? a.score > b.score : a.outcome < b.outcome;
          });
          classes_[i].outcomes.reserve(ranked[i].size());
          for (const Ranked& each : ranked[i]) classes_[i].outcomes.push_back(*each.outcome);
        }
      });
}

template <class Write>
at::Tensor DetectionRanking::table(size_t area, int64_t most_detections, int64_t width,
                                   Write write) const {
  detail::allow_interrupt();
  at::Tensor all =
      at::full({std::ssize(classes_), static_cast<int64_t>(thresholds_), width}, NAN, at::kDouble);
  double* const rows = all.mutable_data_ptr<double>();
  const uint64_t every = ~uint64_t{0} >> (64 - thresholds_);
  kernels::cpu::on_threads(
      std::ssize(classes_), kClassesForEachThread, [&](int64_t begin, int64_t end) {
        std::vector<std::vector<double>> precisions(thresholds_);
        std::vector<double> curve;
        for (int64_t i = begin; i < end; ++i) {
          const double objects = classes_[i].objects.at(area);
          if (objects == 0) continue;
          // Most detections are ignored at every threshold or at none, so only the others cost a
          // step for each threshold.
          int64_t seen = 0;
          std::vector<int64_t> ignored(thresholds_);
          for (const Outcome& outcome : classes_[i].outcomes) {
            const uint64_t hits = (outcome.true_mask >> (area * thresholds_)) & every;
            const uint64_t counted = hits | ((outcome.false_mask >> (area * thresholds_)) & every);
            if (outcome.rank >= most_detections || counted == 0) continue;
            ++seen;
            for (uint64_t bits = every & ~counted; bits != 0; bits &= bits - 1)
              ++ignored[std::countr_zero(bits)];
            for (uint64_t bits = hits; bits != 0; bits &= bits - 1) {
              const int threshold = std::countr_zero(bits);
              precisions[threshold].push_back(
                  static_cast<double>(precisions[threshold].size() + 1) /
                  static_cast<double>(seen - ignored[threshold]));
            }
          }
          for (size_t threshold = 0; threshold < thresholds_; ++threshold) {
            std::vector<double>& own = precisions[threshold];
            interpolate(own, objects, recalls_, curve);
            write(rows + (((i * thresholds_) + threshold) * width), curve,
                  static_cast<double>(own.size()) / objects);
            own.clear();
          }
        }
      });
  return all;
}

at::Tensor DetectionRanking::scores(size_t area, int64_t most_detections) const {
  return table(area, most_detections, 2, [](double* row, const auto& curve, double recall) {
    row[0] = std::accumulate(curve.begin(), curve.end(), 0.0) / static_cast<double>(curve.size());
    row[1] = recall;
  });
}

at::Tensor DetectionRanking::curves(size_t area, int64_t most_detections) const {
  return table(
      area, most_detections, std::ssize(recalls_),
      [](double* row, const auto& curve, double /*recall*/) { std::ranges::copy(curve, row); });
}

}  // namespace devmetrics::ops
