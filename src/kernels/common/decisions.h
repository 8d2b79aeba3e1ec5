#pragma once

#include "kernels/common/view.h"

namespace devmetrics::kernels {

/// What is counted. Each of the first three follows from any later one of them.
enum class Counter : uint8_t {
  kCorrect,   ///< One count.
  kPerClass,  ///< Rows of hits, predictions and targets.
  kMatrix,    ///< A row for each target, a column for each prediction.
  kRanks,     ///< The targets that no score comes before, those that one does, and so on.
};

/// Bits, and also the order of the flags.
enum DecisionFault : uint8_t {
  kNanPrediction = 1,
  kBadTarget = 2,
  kBadPrediction = 4,
  kBadWeight = 8
};

/// One metric's state.
struct DecisionTable {
  int64_t* counts;
  int64_t* samples;
  int64_t* faults[3];
  Counter counter;  ///< With kRanks it keeps one count, of the ranks below `top_k`.
  int32_t top_k;
};

/// The metrics that one launch adds to.
struct DecisionTables {
  static constexpr int kMost = 32;

  int count;
  DecisionTable each[kMost];
};

/// What multilabel input adds to. Both have rows of hits, predictions, targets, and labels that are
/// not ignored. A position is a sample, or one pixel of it.
struct LabelCounts {
  static constexpr int kRows = 4;

  int64_t* of_labels;
  double* of_positions;  ///< Null if they are not wanted.
  /// Null, or two counts: the positions that are right in every label that they have, and all
  /// those that have a label.
  int64_t* matches = nullptr;
};

/// One multilabel metric's state, for a device.
struct LabelsState {
  int64_t* counts;  ///< As LabelCounts has them for the labels.
  double* matches;  ///< The samples that are right in every label, and all samples; or null.
  int64_t* samples;
  int64_t* faults[3];
};

/// Counts predicted classes against targets. Both views are (batch, class, ..., column), and only
/// scores and multilabel input have a class dimension.
struct DecisionProblem {
  enum class Input : uint8_t { kScores, kLabels, kThresholded };

  View y_pred;
  View y;
  int64_t batch;
  int64_t columns;
  int64_t classes;
  Input input;
  Counter counter;
  bool in_double;
  double threshold;
  /// With kRanks, the ranks that are counted, and a sample's prediction is its target's rank.
  /// Otherwise 0. A tie goes to the lowest class.
  int64_t top_k;
  double ignored;  ///< The target to pass over; NaN for none.

  DEVMETRICS_INLINE int64_t cells(Counter of) const {
    if (of == Counter::kRanks) return top_k;
    return of == Counter::kCorrect ? 1 : classes * (of == Counter::kMatrix ? classes : 3);
  }

  DEVMETRICS_INLINE bool is_label(double value) const { return kernels::is_label(value, classes); }

  /// Calls `count(predicted, actual)` for a sample, or returns its fault. A fault or an ignored
  /// target counts nothing, so no bad label ever becomes an index.
  template <class Count>
  DEVMETRICS_INLINE int decide(double prediction, double target, Count count) const {
    if (target == ignored) return 0;
    if (!is_label(target)) return kBadTarget;
    if (prediction != prediction) return kNanPrediction;
    if (input == Input::kThresholded) prediction = prediction > threshold ? 1 : 0;
    if (input == Input::kLabels && !is_label(prediction)) return kBadPrediction;
    count(static_cast<int64_t>(prediction), static_cast<int64_t>(target));
    return 0;
  }

  /// Calls `add(cell)` for each count that one sample raises.
  template <class Add>
  DEVMETRICS_INLINE void tally(Counter of, int64_t predicted, int64_t actual, Add add) const {
    if (of == Counter::kMatrix) return add((actual * classes) + predicted);
    if (of == Counter::kRanks) {
      if (predicted < top_k) add(predicted);
      return;
    }
    if (predicted == actual) add(of == Counter::kCorrect ? 0 : actual);
    if (of == Counter::kPerClass) {
      add(classes + predicted);
      add((2 * classes) + actual);
    }
  }

  /// Calls `add(cell)` for each of the table's counts that a cell of `from` is part of.
  template <class Index, class Add>
  DEVMETRICS_INLINE void spread(Counter from, Index cell, const DecisionTable& table,
                                Add add) const {
    const auto width = static_cast<Index>(classes);
    if (from == Counter::kRanks) {
      if (cell < table.top_k) add(0);
    } else if (from == table.counter) {
      add(cell);
    } else if (from == Counter::kMatrix) {
      tally(table.counter, cell % width, cell / width, add);
    } else if (cell < width) {
      add(0);
    }
  }
};

}  // namespace devmetrics::kernels
