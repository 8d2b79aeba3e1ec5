#include "kernels/cpu/read.h"
#include "kernels/cpu/tiles.h"

namespace devmetrics::kernels::cpu {
namespace DEVMETRICS_LEVEL {
namespace {

constexpr int kBlock = 1024;  // samples, or classes of one sample, at a time
constexpr int kPlanes = 4;    // classes at a time, where they are far apart
constexpr double kNan = __builtin_nan("");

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
    score = scores > score ? scores : score;
    nans = scores != scores ? scores : nans;
  }
};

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
    } else if (problem_.top_k > 0 || count < kLanes<T> ||
               (scores.strides[1] < scores.strides[kViewRank - 1] &&
                problem_.classes >= kLanes<T>)) {
      const int64_t first = start.in(scores);
      for (int i = 0; i < count; ++i) {
        const int64_t offset = first + (i * scores.strides[kViewRank - 1]);
        out[i] = problem_.top_k > 0 ? within_top(offset, targets[i]) : best_of(offset);
      }
    } else {
      of_planes(start, count, out);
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

  DEVMETRICS_INLINE static V lane_numbers() {
    V numbers;
    for (int i = 0; i < kLanes<T>; ++i) numbers[i] = static_cast<T>(i);
    return numbers;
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
                    ? lane_numbers() + static_cast<T>(start(group, j))
                    : found;
      best.score = top;
      best.index = static_cast<T>(first) - largest_lane(-found);
    });
    return best.index + best.nans;
  }

  /// Counts the scores that come before the target's.
  DEVMETRICS_INLINE double within_top(int64_t offset, double target) {
    if (!problem_.is_label(target)) return 0;  // tally will not look at it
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
    const T rank = sum_of_lanes(rivals + nans);
    return rank != rank ? kNan : problem_.top_k_prediction(target, static_cast<int64_t>(rank));
  }

  /// Classes far apart, as in segmentation: lanes are samples.
  void of_planes(const Position& start, int count, double* out) {
    const int vectors = static_cast<int>(ceil_div(count, kLanes<T>));
    Leader<V> leaders[kBlock / kLanes<T>];
    for (int i = 0; i < vectors; ++i) leaders[i] = {broadcast(kLowest), V{}, V{}};
    const View& view = problem_.y_pred;
    for (int64_t first = 0; first < problem_.classes; first += kPlanes) {
      const T* scores[kPlanes];
      V classes[kPlanes];
      for (int plane = 0; plane < kPlanes; ++plane) {
        // Seeing the last class again changes nothing.
        const int64_t index = smaller(first + plane, problem_.classes - 1);
        scores[plane] = read_run(view, start.in(view) + (index * view.strides[1]), count,
                                 scratch_ + (plane * kBlock));
        classes[plane] = broadcast(static_cast<T>(index));
      }
      // To the planes that come next, which the hardware does not foresee.
      const bool is_last = first + kPlanes >= problem_.classes;
      const int64_t ahead =
          is_last ? kBlock - (first * view.strides[1]) : kPlanes * view.strides[1];
      for (int i = 0; i < vectors; ++i) {
        Leader<V> leader = leaders[i];
        for (int plane = 0; plane < kPlanes; ++plane) {
          const T* next = scores[plane] + (i * kLanes<T>);
          if (scores[0] != scratch_) __builtin_prefetch(next + ahead, 0, 2);
          leader.see(load_first(next, count - (i * kLanes<T>)), classes[plane]);
        }
        leaders[i] = leader;
      }
    }
    for (int i = 0; i < vectors; ++i)
      store(scratch_ + (i * kLanes<T>), leaders[i].index + leaders[i].nans);
    for (int i = 0; i < count; ++i) out[i] = scratch_[i];
  }

  alignas(kCacheLine) T scratch_[kPlanes * kBlock];
  const DecisionProblem& problem_;
  View along_classes_;
};

/// What `tally` does for a matrix that fits an int, without its branches. False, having counted
/// nothing, if a sample may be at fault.
bool tally_matrix(const DecisionProblem& problem, const double* predictions, const double* targets,
                  int count, int64_t& samples, int64_t* out) {
  const auto classes = static_cast<double>(problem.classes);
  int cells[kBlock];
  int kept[kBlock];
  int doubts = 0;
  int total = 0;
  for (int i = 0; i < count; ++i) {
    const auto label = [&](double value) {
      return static_cast<int>(value > 0 && value < classes ? value : 0);
    };
    const int actual = label(targets[i]);
    const int predicted = label(predictions[i]);
    kept[i] = targets[i] != problem.ignored;
    doubts |= kept[i] & ((actual != targets[i]) | (predicted != predictions[i]));
    cells[i] = (actual * static_cast<int>(problem.classes)) + predicted;
    total += kept[i];
  }
  if (doubts != 0) return false;
  for (int i = 0; i < count; ++i) out[cells[i]] += kept[i];
  samples += total;
  return true;
}

template <class T, bool kLists>
DecisionChunk decide(const DecisionProblem& shared, int64_t begin, int64_t end, int64_t* out) {
  const DecisionProblem problem = shared;  // so that the counts cannot alias it
  Predictor<T> predictor(shared);
  alignas(kCacheLine) double scratch[kBlock];
  alignas(kCacheLine) double predictions[kBlock];
  const bool is_plain_matrix = !kLists && problem.counter == Counter::kMatrix &&
                               problem.classes < (1 << 15) &&
                               problem.input != DecisionProblem::Input::kThresholded;
  DecisionChunk chunk{};
  while (begin < end) {
    const Position start{begin / problem.columns, 0, 0, 0, begin % problem.columns};
    const int count = static_cast<int>(
        smaller<int64_t>(kBlock, smaller(end - begin, problem.columns - start.column)));
    const double* targets = read_run(shared.y, start.in(problem.y), count, scratch);
    predictor.predict(start, count, targets, predictions);
    begin += count;
    if (is_plain_matrix && tally_matrix(problem, predictions, targets, count, chunk.samples, out))
      continue;
    for (int i = 0; i < count; ++i) {
      chunk.faults |= problem.tally(predictions[i], targets[i], chunk.samples, [&](int64_t cell) {
        if constexpr (kLists) {
          out[chunk.listed++] = cell;
        } else {
          ++out[cell];
        }
      });
    }
  }
  return chunk;
}

}  // namespace
}  // namespace DEVMETRICS_LEVEL

template <>
DecisionChunk decide_samples<DEVMETRICS_LEVEL::kLevel>(const DecisionProblem& problem,
                                                       int64_t begin, int64_t end, bool lists,
                                                       int64_t* out) {
  using DEVMETRICS_LEVEL::decide;
  if (problem.in_double)
    return (lists ? decide<double, true> : decide<double, false>)(problem, begin, end, out);
  return (lists ? decide<float, true> : decide<float, false>)(problem, begin, end, out);
}

}  // namespace devmetrics::kernels::cpu
