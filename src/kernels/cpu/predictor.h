#pragma once

#include "kernels/common/decisions.h"
#include "kernels/cpu/planes.h"

namespace devmetrics::kernels::cpu::DEVMETRICS_LEVEL {

inline constexpr int kBlock = 1024;  // samples, or classes of one sample, at a time

/// One sample's scores so far, or a vector of samples'. Classes are held as floats, like the
/// scores.
template <class V>
struct Leader {
  V score;
  V index;
  V nans;  ///< NaN once one was seen.

  /// Classes must come in rising order.
  DEVMETRICS_INLINE void see(V scores, V classes) {
    index = scores > score ? classes : index;
    if constexpr (sizeof(V) > sizeof(double)) {
      score = Lanewise::max(score, scores);
      // A lane of all ones is a NaN.
      nans = __builtin_bit_cast(
          V, __builtin_bit_cast(decltype(scores > score), nans) | (scores != scores));
    } else {
      score = larger(score, scores);
      nans = scores != scores ? scores : nans;
    }
  }
};

/// The class that each sample's y_pred names.
template <class T>
class Predictor {
 public:
  explicit Predictor(const DecisionProblem& problem)
      : planes_(problem.y_pred, problem.classes, /*rereads=*/problem.top_k > 0),
        problem_(problem),
        along_classes_(problem.y_pred) {
    along_classes_.strides[kViewRank - 1] = problem.y_pred.strides[1];
  }

  /// For `count` samples from `start`. A sample with a NaN score gets NaN.
  void predict(const Position& start, int count, const double* targets, double* out) {
    const View& scores = problem_.y_pred;
    if (problem_.input != DecisionProblem::Input::kScores) {
      const T* values = read_run(scores, start.in(scores), count, scratch_);
      for (int i = 0; i < count; ++i) out[i] = values[i];
    } else if (count >= kLanes<T> && Planes<T>::suits(scores, problem_.classes)) {
      const int block = planes_.block();
      for (int first = 0; first < count; first += block) {
        const int some = smaller(block, count - first);
        planes_.read({start.image, 0, 0, 0, start.column + first}, some);
        problem_.top_k > 0 ? ranks_in_planes(some, targets + first, out + first)
                           : best_of_planes(some, out + first);
      }
    } else {
      for (int i = 0; i < count; ++i) {
        const int64_t offset = start.in(scores) + (i * scores.strides[kViewRank - 1]);
        out[i] = problem_.top_k > 0 ? rank_of(offset, targets[i]) : best_of(offset);
      }
    }
  }

 private:
  using V = Vector<T>;
  static constexpr T kLowest = -static_cast<T>(__builtin_inf());

  /// Calls `see(first class, scores, count)` for each run of one sample's scores.
  template <class See>
  DEVMETRICS_INLINE void for_each_run(int64_t offset, See see) {
    const int64_t stride = along_classes_.strides[kViewRank - 1];
    for (int64_t first = 0; first < problem_.classes; first += kBlock) {
      const int count = static_cast<int>(smaller<int64_t>(kBlock, problem_.classes - first));
      see(first, read_run(along_classes_, offset + (first * stride), count, scratch_), count);
    }
  }

  /// Finds the group of four vectors that has the highest score, and then its place in those.
  DEVMETRICS_INLINE double best_of(int64_t offset) {
    Leader<T> best{kLowest, 0, 0};
    for_each_run(offset, [&](int64_t first, const T* scores, int count) DEVMETRICS_INLINE_LAMBDA {
      if (count < kLanes<T>) {
        for (int i = 0; i < count; ++i) best.see(scores[i], static_cast<T>(first + i));
        return;
      }
      const auto start = [&](int group, int j) {
        return smaller(group + (j * kLanes<T>), count - kLanes<T>);
      };  // vectors may overlap
      V highest = broadcast(kLowest);
      V groups{};
      V total{};
      for (int i = 0; i < count; i += 4 * kLanes<T>) {
        V some[4];
        for (int j = 0; j < 4; ++j) some[j] = load(scores + start(i, j));
        const V most =
            Lanewise::max(Lanewise::max(some[0], some[1]), Lanewise::max(some[2], some[3]));
        groups = most > highest ? broadcast(static_cast<T>(i)) : groups;
        highest = Lanewise::max(highest, most);
        total += (some[0] + some[1]) + (some[2] + some[3]);
      }
      if (const T sum = sum_of_lanes(total); sum != sum) {  // a NaN, or infinities of both signs
        for (int i = 0; i < count; ++i) best.see(scores[i], static_cast<T>(first + i));
        return;
      }
      const T top = largest_lane(highest);
      if (!(top > best.score)) return;
      const V none = broadcast(static_cast<T>(count));
      const int group = static_cast<int>(-largest_lane(-(highest == top ? groups : none)));
      V found = none;
      for (int j = 3; j >= 0; --j)
        found = load(scores + start(group, j)) == top
                    ? lane_numbers<T>() + static_cast<T>(start(group, j))
                    : found;
      best.score = top;
      best.index = static_cast<T>(first) - largest_lane(-found);
    });
    return best.index + best.nans;
  }

  /// Counts the scores that come before the target's.
  DEVMETRICS_INLINE double rank_of(int64_t offset, double target) {
    if (!problem_.is_label(target)) return 0;  // `decide` will not look at it
    const auto wanted = static_cast<int64_t>(target);
    const T own = *read_run(along_classes_,
                            offset + (wanted * along_classes_.strides[kViewRank - 1]), 1, scratch_);
    V rivals{};
    V nans{};
    for_each_run(offset, [&](int64_t first, const T* scores, int count) DEVMETRICS_INLINE_LAMBDA {
      const auto count_in = [&](int begin, int end, auto beats) DEVMETRICS_INLINE_LAMBDA {
        for (; begin + kLanes<T> <= end; begin += kLanes<T>) {
          const V some = load(scores + begin);
          rivals += beats(some) ? V{} + 1 : V{};
          nans = some != some ? some : nans;
        }
        T rest = 0;
        for (; begin < end; ++begin)
          rest += scores[begin] != scores[begin] ? scores[begin] : beats(scores[begin]) ? 1 : 0;
        rivals[0] += rest;
      };
      const int split =
          static_cast<int>(smaller<int64_t>(larger<int64_t>(wanted - first, 0), count));
      count_in(0, split, [&](auto score) DEVMETRICS_INLINE_LAMBDA { return score >= own; });
      count_in(split, count, [&](auto score) DEVMETRICS_INLINE_LAMBDA { return score > own; });
    });
    return sum_of_lanes(rivals + nans);
  }

  /// `rank_of` where lanes are samples.
  void ranks_in_planes(int count, const double* targets, double* out) {
    struct Standing {
      V wanted;
      V own;
      V rivals;
    } standings[kBlock / kLanes<T>];
    const int vectors = static_cast<int>(ceil_div(count, kLanes<T>));
    store(scratch_ + ((vectors - 1) * kLanes<T>), V{});
    for (int i = 0; i < count; ++i) scratch_[i] = static_cast<T>(targets[i]);
    for (int i = 0; i < vectors; ++i) standings[i] = {load(scratch_ + (i * kLanes<T>)), V{}, V{}};
    planes_.sweep(standings, [](Standing& at, V scores, V index) DEVMETRICS_INLINE_LAMBDA {
      at.own = at.wanted == index ? scores : at.own;
      at.rivals = scores != scores ? scores : at.rivals;
    });
    planes_.template sweep</*kFetches=*/false>(
        standings, [](Standing& at, V scores, V index) DEVMETRICS_INLINE_LAMBDA {
          const V of_a_tie = index < at.wanted ? V{} + 1 : V{};
          at.rivals += scores > at.own ? V{} + 1 : scores == at.own ? of_a_tie : V{};
        });
    for (int i = 0; i < vectors; ++i) store(scratch_ + (i * kLanes<T>), standings[i].rivals);
    for (int i = 0; i < count; ++i) out[i] = scratch_[i];
  }

  /// `best_of` where lanes are samples.
  void best_of_planes(int count, double* out) {
    const int vectors = static_cast<int>(ceil_div(count, kLanes<T>));
    Leader<V> leaders[kBlock / kLanes<T>];
    for (int i = 0; i < vectors; ++i) leaders[i] = {broadcast(kLowest), V{}, V{}};
    planes_.sweep(leaders, [](Leader<V>& leader, V scores, V index)
                               DEVMETRICS_INLINE_LAMBDA { leader.see(scores, index); });
    for (int i = 0; i < vectors; ++i)
      store(scratch_ + (i * kLanes<T>), leaders[i].index + leaders[i].nans);
    for (int i = 0; i < count; ++i) out[i] = scratch_[i];
  }

  alignas(kCacheLine) T scratch_[kBlock];
  Planes<T> planes_;
  const DecisionProblem& problem_;
  View along_classes_;
};

}  // namespace devmetrics::kernels::cpu::DEVMETRICS_LEVEL
