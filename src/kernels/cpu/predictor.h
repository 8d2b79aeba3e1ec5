#pragma once

#include "kernels/common/decisions.h"
#include "kernels/cpu/read.h"

namespace devmetrics::kernels::cpu::DEVMETRICS_LEVEL {

inline constexpr int kBlock = 1024;  // samples, or classes of one sample, at a time
inline constexpr int kPlanes = 10;   // classes at a time, where they are far apart

/// What `is_label` tells, in a form that the compiler vectorises.
DEVMETRICS_INLINE bool is_whole_below(double value, double limit) {
  return (value >= 0) & (value < limit) & ((value + 0x1p52) - 0x1p52 == value);
}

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
      : problem_(problem), along_classes_(problem.y_pred) {
    along_classes_.strides[kViewRank - 1] = problem.y_pred.strides[1];
  }

  /// For `count` samples from `start`. A sample with a NaN score gets NaN.
  void predict(const Position& start, int count, const double* targets, double* out) {
    const View& scores = problem_.y_pred;
    if (problem_.input != DecisionProblem::Input::kScores) {
      const T* values = read_run(scores, start.in(scores), count, scratch_);
      for (int i = 0; i < count; ++i) out[i] = values[i];
    } else if (problem_.top_k > 0 && count >= kLanes<T> &&
               (problem_.classes < 2 * kLanes<T> ||
                scores.strides[1] > scores.strides[kViewRank - 1])) {
      ranks_in_planes(start, count, targets, out);
    } else if (problem_.top_k > 0 || count < kLanes<T> ||
               (scores.strides[1] < scores.strides[kViewRank - 1] && problem_.classes >= kFew)) {
      const int64_t first = start.in(scores);
      const bool are_few = problem_.classes >= kFew && problem_.classes <= int64_t{4} * kFew;
      if (problem_.top_k == 0 && are_few && best_of_few(first, count, out)) return;
      for (int i = 0; i < count; ++i) {
        const int64_t offset = first + (i * scores.strides[kViewRank - 1]);
        out[i] = problem_.top_k > 0 ? rank_of(offset, targets[i]) : best_of(offset);
      }
    } else {
      of_planes(start, count, out);
    }
  }

 private:
  using V = Vector<T>;
  static constexpr int kFew = smaller(kLanes<T>, 8);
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

  /// `best_of` for samples whose scores are a few short vectors. False after a NaN.
  bool best_of_few(int64_t offset, int count, double* out) {
    using Few = Vector<T, kFew>;
    const int classes = static_cast<int>(problem_.classes);
    const int64_t pitch = problem_.y_pred.strides[kViewRank - 1];
    Few nans{};
    for (int i = 0; i < count; ++i) {
      const T* scores = read_run(along_classes_, offset + (i * pitch), classes, scratch_);
      // Negated, so that the first of equals is the largest.
      const Few places = -lane_numbers<T, kFew>();
      Leader<Few> leader{load<T, kFew>(scores), places, nans};
      leader.see(leader.score, places);
      for (int next = kFew; next < classes; next += kFew) {
        const int first = smaller(next, classes - kFew);
        leader.see(load<T, kFew>(scores + first), places - static_cast<T>(first));
      }
      nans = leader.nans;
      const auto is_best = leader.score == largest_everywhere(leader.score);
      out[i] = -largest_lane(is_best ? leader.index : kLowest - Few{});
    }
    return sum_of_lanes(nans) == 0;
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
  void ranks_in_planes(const Position& start, int count, const double* targets, double* out) {
    T* __restrict const own = scratch_ + kBlock;
    T* __restrict const wanted = own + kBlock;
    T* __restrict const rivals = wanted + kBlock;
    const View& view = problem_.y_pred;
    const auto classes = static_cast<double>(problem_.classes);
    for (int i = 0; i < count; ++i) {
      wanted[i] = static_cast<T>(is_whole_below(targets[i], classes) ? targets[i] : 0);
      own[i] = rivals[i] = 0;
    }
    const auto for_each_score = [&](auto see) DEVMETRICS_INLINE_LAMBDA {
      for (int64_t plane = 0; plane < problem_.classes; ++plane) {
        const T* scores =
            read_run(view, start.in(view) + (plane * view.strides[1]), count, scratch_);
        for (int i = 0; i < count; ++i) see(i, static_cast<T>(plane), scores[i]);
      }
    };
    for_each_score([&](int i, T plane, T score)
                       DEVMETRICS_INLINE_LAMBDA { own[i] = wanted[i] == plane ? score : own[i]; });
    for_each_score([&](int i, T plane, T score) DEVMETRICS_INLINE_LAMBDA {
      const bool beats = (score > own[i]) | ((score == own[i]) & (plane < wanted[i]));
      rivals[i] += score != score ? score : beats ? 1 : 0;
    });
    for (int i = 0; i < count; ++i) out[i] = rivals[i];
  }

  /// Classes far apart, as in segmentation: lanes are samples.
  void of_planes(const Position& start, int count, double* out) {
    const int vectors = static_cast<int>(ceil_div(count, kLanes<T>));
    // The last vector may overlap the one before.
    const auto start_of = [&](int i) { return smaller(i * kLanes<T>, count - kLanes<T>); };
    Leader<V> leaders[kBlock / kLanes<T>];
    for (int i = 0; i < vectors; ++i) leaders[i] = {broadcast(kLowest), V{}, V{}};
    const View& view = problem_.y_pred;
    const int64_t size = element_size(view.dtype);
    const bool is_in_place =
        is_dense(view, sizeof(T) == sizeof(float) ? Dtype::kFloat : Dtype::kDouble);
    for (int64_t first = 0; first < problem_.classes; first += kPlanes) {
      const int planes = static_cast<int>(smaller<int64_t>(kPlanes, problem_.classes - first));
      const T* scores[kPlanes];
      V classes[kPlanes];
      const char* ahead[kPlanes];
      for (int plane = 0; plane < planes; ++plane) {
        scores[plane] = read_run(view, start.in(view) + ((first + plane) * view.strides[1]), count,
                                 scratch_ + (plane * kBlock));
        classes[plane] = broadcast(static_cast<T>(first + plane));
        // Scores that are converted first are fetched a whole block ahead.
        const int64_t next = start.in(view) + ((first + plane) * view.strides[1]) + count;
        ahead[plane] = is_in_place ? reinterpret_cast<const char*>(scores[plane]) + (4 * kCacheLine)
                                   : static_cast<const char*>(view.data) + (next * size);
      }
      for (int i = 0; i < vectors; ++i) {
        Leader<V> leader = leaders[i];
        for (int plane = 0; plane < planes; ++plane) {
          __builtin_prefetch(ahead[plane] + (start_of(i) * size));
          leader.see(load(scores[plane] + start_of(i)), classes[plane]);
        }
        leaders[i] = leader;
      }
    }
    for (int i = 0; i < vectors; ++i)
      store(scratch_ + start_of(i), leaders[i].index + leaders[i].nans);
    for (int i = 0; i < count; ++i) out[i] = scratch_[i];
  }

  alignas(kCacheLine) T scratch_[kPlanes * kBlock];
  const DecisionProblem& problem_;
  View along_classes_;
};

}  // namespace devmetrics::kernels::cpu::DEVMETRICS_LEVEL
