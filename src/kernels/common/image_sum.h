#pragma once

#include "kernels/common/view.h"

namespace devmetrics::kernels {

/// What a kernel finds in part of an image. `sum` is not finite if an input was not.
struct ImageSum {
  double sum;
  double y_min;
  double y_max;

  DEVMETRICS_INLINE static ImageSum empty() { return {0, __builtin_inf(), -__builtin_inf()}; }

  DEVMETRICS_INLINE void add(const ImageSum& other) {
    sum += other.sum;
    y_min = smaller(y_min, other.y_min);
    y_max = larger(y_max, other.y_max);
  }
};

/// How an image's sum becomes its score.
struct ImageScoring {
  enum class Formula : uint8_t { kMean, kDecibels };

  /// A batch whose `y` spans more than this many data ranges earns a warning.
  static constexpr double kSpanLimit = 1.5;

  Formula formula;
  double terms;  ///< In one image's sum.
  double data_range;

  DEVMETRICS_INLINE double score(double sum) const {
    const double mean = sum / terms;
    return formula == Formula::kMean ? mean : -10 * __builtin_log10(mean);
  }

  DEVMETRICS_INLINE bool exceeds_range(const ImageSum& batch) const {
    return batch.y_max - batch.y_min > kSpanLimit * data_range;
  }
};

}  // namespace devmetrics::kernels
