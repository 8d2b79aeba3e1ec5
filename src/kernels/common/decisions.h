#pragma once

#include "kernels/common/view.h"

namespace devmetrics::kernels {

enum class Counter : uint8_t {
  kCorrect,   ///< One count.
  kPerClass,  ///< Rows of hits, predictions and targets.
  kMatrix,    ///< A row for each target, a column for each prediction.
};

/// Bits, and also the order of the flags.
enum DecisionFault : uint8_t { kNanPrediction = 1, kBadTarget = 2, kBadPrediction = 4 };

/// Counts predicted classes against targets. Both views are (batch, class, ..., column), and only
/// scores have a class dimension.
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
  int64_t top_k;   ///< 0 for the arg-max, where a tie goes to the lowest class.
  double ignored;  ///< The target to pass over; NaN for none.

  DEVMETRICS_INLINE int64_t cells() const {
    return counter == Counter::kCorrect ? 1 : classes * (counter == Counter::kMatrix ? classes : 3);
  }

  DEVMETRICS_INLINE bool is_label(double value) const { return kernels::is_label(value, classes); }

  /// What to tally for a target that `rank` scores come before.
  DEVMETRICS_INLINE double top_k_prediction(double target, int64_t rank) const {
    return rank < top_k ? target : target == 0 ? 1 : 0;
  }

  /// Calls `add(cell)` for each count that one sample raises, and returns its fault or 0. A fault
  /// or an ignored target adds nothing, so no bad label ever becomes an index.
  template <class Add>
  DEVMETRICS_INLINE int tally(double prediction, double target, int64_t& samples, Add add) const {
    if (target == ignored) return 0;
    if (!is_label(target)) return kBadTarget;
    if (prediction != prediction) return kNanPrediction;
    if (input == Input::kThresholded) prediction = prediction > threshold ? 1 : 0;
    if (input == Input::kLabels && !is_label(prediction)) return kBadPrediction;
    const auto predicted = static_cast<int64_t>(prediction);
    const auto actual = static_cast<int64_t>(target);
    ++samples;
    if (counter == Counter::kMatrix) {
      add((actual * classes) + predicted);
      return 0;
    }
    if (predicted == actual) add(counter == Counter::kCorrect ? 0 : actual);
    if (counter == Counter::kPerClass) {
      add(classes + predicted);
      add((2 * classes) + actual);
    }
    return 0;
  }
};

struct DecisionState {
  int64_t* counts;
  int64_t* samples;
  int64_t* faults[3];
};

}  // namespace devmetrics::kernels
