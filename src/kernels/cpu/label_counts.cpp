// Counts for multilabel input.
#include "kernels/cpu/read.h"
#include "kernels/cpu/tiles.h"

namespace devmetrics::kernels::cpu {
namespace DEVMETRICS_LEVEL {
namespace {

constexpr int kLine = 1024;
constexpr int kCounts = LabelCounts::kRows;

/// Reads lines of labels or of positions. It adds up along each line, and across all of them.
template <class T>
class LineCounter {
 public:
  LineCounter(const DecisionProblem& problem, bool along_labels)
      : problem_(problem),
        ignored_(static_cast<T>(problem.ignored)),
        threshold_(static_cast<T>(problem.threshold)) {
    problem_.classes = 2;
    // Rounded down, it divides floats as the exact threshold does.
    if (threshold_ > problem.threshold)
      threshold_ = __builtin_nextafterf(static_cast<float>(threshold_), -__builtin_inff());
    if (!along_labels) return;
    problem_.y_pred.strides[kViewRank - 1] = problem.y_pred.strides[1];
    problem_.y.strides[kViewRank - 1] = problem.y.strides[1];
  }

  void clear_across(int count) {
    __builtin_memset(across_, 0, ceil_div(count, kLanes<T>) * sizeof(across_[0]));
  }

  int64_t across(int kind, int i) const { return across_[i / kLanes<T>][kind][i % kLanes<T>]; }

  /// Returns the faults. `along` gets the line's counts, at intervals of `step`.
  template <bool kAcross, class Total>
  int count(int64_t y_pred_offset, int64_t y_offset, int length, Total* along, int64_t step) {
    const T* predictions = read_run(problem_.y_pred, y_pred_offset, length, scratch_[0]);
    const T* targets = read_run(problem_.y, y_offset, length, scratch_[1]);
    const bool is_thresholded = problem_.input == DecisionProblem::Input::kThresholded;
    const Vector<T> ignored = broadcast(ignored_);
    const Vector<T> threshold = broadcast(is_thresholded ? threshold_ : T{0});
    Mask sums[kCounts]{};
    Mask doubts{};
    const auto add = [&](int i, Vector<T> given, Vector<T> target,
                         Mask present) DEVMETRICS_INLINE_LAMBDA {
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
        if constexpr (kAcross) across_[i / kLanes<T>][kind] += marks[kind];
      }
    };
    int i = 0;
    for (; i + kLanes<T> <= length; i += kLanes<T>)
      add(i, load(predictions + i), load(targets + i), Mask{} + 1);
    if (const int left = length - i; left > 0) {
      add(i, load_first(predictions + i, left), load_first(targets + i, left),
          (lane_numbers<T>() < static_cast<T>(left)) & 1);
    }
    for (int kind = 0; along != nullptr && kind < kCounts; ++kind)
      along[kind * step] += static_cast<Total>(sum_of_lanes(sums[kind]));
    int faults = 0;
    for (int j = sum_of_lanes(doubts) == 0 ? length : 0; j < length; ++j)
      faults |= problem_.decide(predictions[j], targets[j],
                                [](int64_t /*predicted*/, int64_t /*actual*/) {});
    return faults;
  }

 private:
  using Mask = decltype(Vector<T>{} < Vector<T>{});

  Mask across_[kLine / kLanes<T>][kCounts];
  alignas(kCacheLine) T scratch_[2][kLine];
  DecisionProblem problem_;
  T ignored_;
  T threshold_;
};

template <class T>
int count_along_labels(const DecisionProblem& problem, int64_t begin, int64_t end,
                       const LabelCounts& out) {
  LineCounter<T> counter(problem, /*along_labels=*/true);
  int faults = 0;
  for (int64_t label = 0; label < problem.classes; label += kLine) {
    const int length = static_cast<int>(smaller<int64_t>(kLine, problem.classes - label));
    counter.clear_across(length);
    for (int64_t position = begin; position < end; ++position) {
      const Position start{position / problem.columns, label, 0, 0, position % problem.columns};
      faults |= counter.template count<true>(
          start.in(problem.y_pred), start.in(problem.y), length,
          out.of_positions != nullptr ? out.of_positions + position : nullptr,
          problem.batch * problem.columns);
    }
    for (int kind = 0; kind < kCounts; ++kind) {
      for (int i = 0; i < length; ++i)
        out.of_labels[(kind * problem.classes) + label + i] += counter.across(kind, i);
    }
  }
  return faults;
}

template <class T>
int count_along_positions(const DecisionProblem& problem, int64_t begin, int64_t end,
                          const LabelCounts& out) {
  LineCounter<T> counter(problem, /*along_labels=*/false);
  const bool wants_positions = out.of_positions != nullptr;
  int faults = 0;
  while (begin < end) {
    Position start{begin / problem.columns, 0, 0, 0, begin % problem.columns};
    const int length = static_cast<int>(
        smaller<int64_t>(kLine, smaller(end - begin, problem.columns - start.column)));
    if (wants_positions) counter.clear_across(length);
    const auto count = wants_positions ? &LineCounter<T>::template count<true, int64_t>
                                       : &LineCounter<T>::template count<false, int64_t>;
    for (; start.channel < problem.classes; ++start.channel)
      faults |= (counter.*count)(start.in(problem.y_pred), start.in(problem.y), length,
                                 out.of_labels + start.channel, problem.classes);
    for (int kind = 0; wants_positions && kind < kCounts; ++kind) {
      double* row = out.of_positions + (kind * problem.batch * problem.columns) + begin;
      for (int i = 0; i < length; ++i) row[i] += static_cast<double>(counter.across(kind, i));
    }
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
  if (problem.classes >= 16 && problem.y_pred.strides[1] < problem.y_pred.strides[kViewRank - 1])
    return (in_double ? count_along_labels<double> : count_along_labels<float>)(problem, begin, end,
                                                                                out);
  return (in_double ? count_along_positions<double> : count_along_positions<float>)(problem, begin,
                                                                                    end, out);
}

}  // namespace devmetrics::kernels::cpu
