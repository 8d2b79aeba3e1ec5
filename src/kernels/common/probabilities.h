#pragma once

#include "kernels/common/decisions.h"

// Statistics of the scores that a classifier gives, as opposed to its decisions.
namespace devmetrics::kernels {

/// What is known of one sample's probabilities.
struct SampleProbabilities {
  double least;
  double most;     ///< NaN if one of them is.
  double best;     ///< The first class that has the most.
  double squares;  ///< Their sum, and only for a Brier score.
  double own;      ///< The target's, or for a binary task class 1's.
};

struct ProbabilityProblem {
  enum class Statistic : uint8_t { kCalibration, kLogLoss, kBrier };

  /// The columns of a row of sums. The three faults are those of DecisionFault. A loss has one sum.
  /// Calibration has a row of bins for each of the count, the confidence and the hits.
  enum Column : uint8_t { kFaults, kSamples = 3, kSums };

  static constexpr int kMostBins = 512;

  DecisionProblem labels;
  Statistic statistic;
  int bins;
  double least_loss;
  double most_loss;
  bool takes_logits = false;  ///< Only for a Brier score.

  DEVMETRICS_INLINE bool has_scores() const {
    return labels.input == DecisionProblem::Input::kScores;
  }
  DEVMETRICS_INLINE int width() const {
    return kSums + (statistic == Statistic::kCalibration ? 3 * bins : 1);
  }

  DEVMETRICS_INLINE int faults_of(const SampleProbabilities& sample, double target) const {
    return (sample.most != sample.most ? kNanPrediction : 0) |
           (labels.is_label(target) ? 0 : kBadTarget) |
           (sample.least < 0 || sample.most > 1 ? kBadPrediction : 0);
  }

  DEVMETRICS_INLINE int bin_of(double confidence) const {
    return smaller(static_cast<int>(confidence * bins), bins - 1);
  }

  DEVMETRICS_INLINE bool is_hit(const SampleProbabilities& sample, double target) const {
    return target == (has_scores() ? sample.best : 1);
  }

  /// V is a double or a vector of them.
  template <class V>
  DEVMETRICS_INLINE V brier_score(V own, V squares, V target) const {
    if (!has_scores()) return (own - target) * (own - target);
    const V total = larger(squares - (own * own), V{}) + ((1 - own) * (1 - own));
    return labels.classes == 2 ? total / 2 : total;
  }

  DEVMETRICS_INLINE double loss_of(const SampleProbabilities& sample, double target) const {
    const double own = sample.own;
    if (statistic == Statistic::kLogLoss) {
      const double loss =
          -(has_scores() || target > 0 ? __builtin_log(own) : __builtin_log1p(-own));
      return smaller(larger(loss, least_loss), most_loss);
    }
    return brier_score(own, sample.squares, target);
  }
};

/// Takes each score as positive or negative for its class, for the curves. `labels.classes` is that
/// of the targets, and `columns` is the number of scores that a sample has.
struct SidesProblem {
  DecisionProblem labels;
  int64_t columns;
  bool is_multiclass;
  int64_t bins;  ///< 0 if the scores are kept as they are.
  double lowest;
  double span;

  DEVMETRICS_INLINE int64_t samples() const { return labels.batch * labels.columns; }

  /// From 0 to 1 if the score is within the range of the bins.
  DEVMETRICS_INLINE double share_of(double score) const { return (score - lowest) / span; }

  /// Among the (2, bins) counts of a column, for a share from 0 to 1.
  DEVMETRICS_INLINE int cell_of(double share, double target, int64_t column) const {
    const auto count = static_cast<int>(bins);
    const bool is_positive = target == (is_multiclass ? static_cast<double>(column) : 1);
    return smaller(static_cast<int>(share * count), count - 1) + (is_positive ? count : 0);
  }
};

/// One metric's state. It has either counts, or room for the batch at the end of its two lists.
struct SidesState {
  int64_t* counts;
  double* scores;
  int32_t* labels;
  int64_t* samples;
  int64_t* faults[3];
};

}  // namespace devmetrics::kernels
