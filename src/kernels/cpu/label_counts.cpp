// Counts for multilabel input.
#include <type_traits>

#include "kernels/cpu/planes.h"
#include "kernels/cpu/tiles.h"

namespace devmetrics::kernels::cpu {
namespace DEVMETRICS_LEVEL {
namespace {

constexpr int kLine = Planes<float>::kMostSamples;
constexpr int kCounts = LabelCounts::kRows;

/// Adds whatever `out` wants of some positions from `first` on. `count_of(kind, i)` gives one of
/// the counts of one of them.
template <class CountOf>
DEVMETRICS_INLINE void add_positions(const DecisionProblem& problem, int64_t first,
                                     int64_t positions, CountOf count_of, const LabelCounts& out) {
  for (int kind = 0; out.of_positions != nullptr && kind < kCounts; ++kind) {
    double* const row = out.of_positions + (kind * problem.batch * problem.columns) + first;
    for (int64_t i = 0; i < positions; ++i) row[i] += static_cast<double>(count_of(kind, i));
  }
  if (out.matches == nullptr) return;
  int64_t right = 0;
  int64_t all = 0;
  for (int64_t i = 0; i < positions; ++i) {
    const bool has_labels = count_of(3, i) > 0;
    right += has_labels & (2 * count_of(0, i) == count_of(1, i) + count_of(2, i));
    all += has_labels;
  }
  out.matches[0] += right;
  out.matches[1] += all;
}

/// Reads lines of labels or of positions. It adds up along each line, and across all of them.
template <class T>
class LineCounter {
 public:
  explicit LineCounter(const DecisionProblem& problem)
      : problem_(problem),
        ignored_(static_cast<T>(problem.ignored)),
        threshold_(static_cast<T>(problem.threshold)) {
    problem_.classes = 2;
    // Rounded down, it divides floats as the exact threshold does.
    if (threshold_ > problem.threshold)
      threshold_ = __builtin_nextafterf(static_cast<float>(threshold_), -__builtin_inff());
  }

  void clear_across(int count) {
    for (auto& each : across_)
      __builtin_memset(each, 0, round_up(count, kLanes<T>) * sizeof(Count));
  }

  auto across(int kind, int64_t i) const { return across_[kind][i]; }

  /// Returns the faults. `along` gets the line's counts, at intervals of `step`. It calls
  /// `prefetch(vector)` as it goes.
  template <bool kAcross, class Prefetch>
  int count(const T* predictions, const T* targets, int length, int64_t* along, int64_t step,
            Prefetch prefetch) {
    const bool is_thresholded = problem_.input == DecisionProblem::Input::kThresholded;
    const Vector<T> ignored = broadcast(ignored_);
    const Vector<T> threshold = broadcast(is_thresholded ? threshold_ : T{0});
    Mask sums[kCounts]{};
    Mask doubts{};
    const auto add = [&](int i, Vector<T> given, Vector<T> target,
                         Mask present) DEVMETRICS_INLINE_LAMBDA {
      prefetch(i / kLanes<T>);
      const Mask kept = target != ignored ? present : Mask{};
      const Mask actual = target == 1 ? kept : Mask{};
      const Mask predicted = given > threshold ? kept : Mask{};
      // Each is 0 for a sound value, and something else, if only NaN, for any other.
      const Vector<T> off =
          is_thresholded ? (given == given ? Vector<T>{} : given) : given * (given - 1);
      doubts |= off != 0 ? kept : Mask{};
      doubts |= target != 0 ? kept ^ actual : Mask{};
      const Mask marks[kCounts]{predicted & actual, predicted, actual, kept};
      for (int kind = 0; kind < kCounts; ++kind) {
        sums[kind] += marks[kind];
        if constexpr (kAcross) store(across_[kind] + i, load(across_[kind] + i) + marks[kind]);
      }
    };
    int i = 0;
    for (; i + kLanes<T> <= length; i += kLanes<T>)
      add(i, load(predictions + i), load(targets + i), Mask{} + 1);
    if (const int left = length - i; left > 0) {
      add(i, load_first(predictions + i, left), load_first(targets + i, left),
          (lane_numbers<T>() < static_cast<T>(left)) & 1);
    }
    if (along != nullptr) {
#pragma GCC unroll 4  // or the sums would live in memory
      for (int kind = 0; kind < kCounts; ++kind) along[kind * step] += sum_of_lanes(sums[kind]);
    }
    int faults = 0;
    for (int j = sum_of_lanes(doubts) == 0 ? length : 0; j < length; ++j)
      faults |= problem_.decide(predictions[j], targets[j],
                                [](int64_t /*predicted*/, int64_t /*actual*/) {});
    return faults;
  }

 private:
  using Count = std::conditional_t<sizeof(T) == sizeof(float), int32_t, int64_t>;
  using Mask = Vector<Count>;

  // Rows a whole page apart would make each load wait for the store to the row before.
  alignas(kCacheLine) Count across_[kCounts][kLine + 80];
  DecisionProblem problem_;
  T ignored_;
  T threshold_;
};

template <class T>
int count_along_labels(const DecisionProblem& problem, int64_t begin, int64_t end,
                       const LabelCounts& out) {
  LineCounter<T> counter(problem);
  alignas(kCacheLine) T scratch[2][kLine];
  View y_pred = problem.y_pred;
  View y = problem.y;
  y_pred.strides[kViewRank - 1] = y_pred.strides[1];
  y.strides[kViewRank - 1] = y.strides[1];
  const bool wants_positions = out.of_positions != nullptr || out.matches != nullptr;
  const bool is_large = (end - begin) * problem.classes > (1 << 18);  // for a core's own cache
  const int64_t positions = wants_positions ? end - begin : 0;
  const Buffer<int64_t> of_positions(kCounts * positions);
  __builtin_memset(of_positions.data(), 0, kCounts * positions * sizeof(int64_t));
  int faults = 0;
  for (int64_t label = 0; label < problem.classes; label += kLine) {
    const int length = static_cast<int>(smaller<int64_t>(kLine, problem.classes - label));
    counter.clear_across(length);
    for (int64_t position = begin; position < end; ++position) {
      const Position start{position / problem.columns, label, 0, 0, position % problem.columns};
      const int64_t offsets[]{start.in(problem.y_pred), start.in(problem.y)};
      Prefetcher next_predictions = Prefetcher::after(y_pred, offsets[0], length, kLanes<T>);
      Prefetcher next_targets = Prefetcher::after(y, offsets[1], length, kLanes<T> / 2);
      faults |= counter.template count<true>(
          read_run(y_pred, offsets[0], length, scratch[0]),
          read_run(y, offsets[1], length, scratch[1]), length,
          wants_positions ? of_positions.data() + (position - begin) : nullptr, positions,
          [&](int /*vector*/) DEVMETRICS_INLINE_LAMBDA {
            if (!is_large) return;
            next_predictions.next();
            next_targets.next();  // twice, since targets are often int64
            next_targets.next();
          });
    }
    for (int kind = 0; kind < kCounts; ++kind) {
      for (int i = 0; i < length; ++i)
        out.of_labels[(kind * problem.classes) + label + i] += counter.across(kind, i);
    }
  }
  const auto count_of = [&](int kind, int64_t i) {
    return of_positions.data()[(kind * positions) + i];
  };
  add_positions(problem, begin, positions, count_of, out);
  return faults;
}

template <class T>
int count_along_positions(const DecisionProblem& problem, int64_t begin, int64_t end,
                          const LabelCounts& out) {
  LineCounter<T> counter(problem);
  Planes<T> predictions(problem.y_pred, problem.classes);
  Planes<T> targets(problem.y, problem.classes);
  const int64_t block = smaller(predictions.block(), targets.block());
  const bool wants_positions = out.of_positions != nullptr || out.matches != nullptr;
  int faults = 0;
  while (begin < end) {
    const Position start{begin / problem.columns, 0, 0, 0, begin % problem.columns};
    const int length =
        static_cast<int>(smaller(block, smaller(end - begin, problem.columns - start.column)));
    if (wants_positions) counter.clear_across(length);
    predictions.read(start, length);
    targets.read(start, length);
    for (int64_t label = 0; label < problem.classes; ++label) {
      const auto prefetch = [&](int vector) DEVMETRICS_INLINE_LAMBDA {
        predictions.prefetch(label, vector);
        targets.prefetch(label, vector);
      };
      const auto count = [&]<bool kAcross>() {
        return counter.template count<kAcross>(predictions[label], targets[label], length,
                                               out.of_labels + label, problem.classes, prefetch);
      };
      faults |=
          wants_positions ? count.template operator()<true>() : count.template operator()<false>();
    }
    add_positions(
        problem, begin, length, [&](int kind, int64_t i) { return counter.across(kind, i); }, out);
    begin += length;
  }
  return faults;
}

}  // namespace
}  // namespace DEVMETRICS_LEVEL

template <>
int count_positions<DEVMETRICS_LEVEL::kLevel>(const DecisionProblem& problem, int64_t begin,
                                              int64_t end, const LabelCounts& out) {
  using DEVMETRICS_LEVEL::count_along_labels;
  using DEVMETRICS_LEVEL::count_along_positions;
  // Rounding an integer to a float makes no other value 0 or 1, nor equal to a small ignore_index.
  const bool in_double =
      problem.y_pred.dtype == Dtype::kDouble || problem.y.dtype == Dtype::kDouble ||
      (problem.in_double && problem.input == DecisionProblem::Input::kThresholded) ||
      __builtin_fabs(problem.ignored) >= 0x1p24;
  if (problem.classes >= (in_double ? 16 : 32) &&
      problem.y_pred.strides[1] < problem.y_pred.strides[kViewRank - 1])
    return (in_double ? count_along_labels<double> : count_along_labels<float>)(problem, begin, end,
                                                                                out);
  return (in_double ? count_along_positions<double> : count_along_positions<float>)(problem, begin,
                                                                                    end, out);
}

}  // namespace devmetrics::kernels::cpu
