#pragma once

#include "kernels/common/pairwise.h"

namespace devmetrics::kernels {

/// Scores the samples of a batch of signals from the kResidualMoments of each signal.
struct SignalScoring {
  /// The columns of a row of sums.
  enum Column : uint8_t { kSamples, kTotal, kDefined, kBad, kWidth };

  int64_t samples;
  int64_t signals;  ///< In each sample.
  bool centres;
  bool is_scale_invariant;
  double eps;

  /// Adds one sample to a row of sums. `moments_of(signal)` gives those of one of its signals.
  template <class MomentsOf>
  DEVMETRICS_INLINE void add_sample(double* row, MomentsOf moments_of) const {
    double total = 0;
    double defined = 0;
    for (int64_t signal = 0; signal < signals; ++signal) {
      const PairSums moments = moments_of(signal);
      const double score = decibels(moments);
      if (moments.is_bad(PairFormula::kResidualMoments)) row[kBad] = 1;
      total += score == score ? score : 0;
      defined += score == score ? 1 : 0;
    }
    const double mean = total / defined;
    row[kSamples] += 1;
    row[kTotal] += mean == mean ? mean : 0;
    row[kDefined] += mean == mean ? 1 : 0;
  }

 private:
  DEVMETRICS_INLINE double decibels(const PairSums& moments) const {
    // Sums over time of the products of the target y and the error e.
    const double count = centres ? 0 : moments.count;
    const double ee = moments.aa + (count * moments.a * moments.a);
    const double ey = moments.ab + (count * moments.a * moments.b);
    const double yy = moments.bb + (count * moments.b * moments.b);
    double signal = yy;
    double noise = ee;
    if (is_scale_invariant) {
      const double shrink = ey / (yy + eps);  // the best scale of y is 1 - shrink
      signal = (1 - shrink) * (1 - shrink) * yy;
      noise = larger(ee + (shrink * ((shrink * yy) - (2 * ey))), 0.0);
    }
    // A silent estimate has no noise either, but it has recovered none of the target.
    return 10 * __builtin_log10(signal + eps == 0 && yy > 0 ? 0 : (signal + eps) / (noise + eps));
  }
};

}  // namespace devmetrics::kernels
