#pragma once

#include "kernels/common/image_sum.h"

// From each image's sum to a metric's state, the same on the host and on a device.
namespace devmetrics::kernels {

/// What some images add to the state.
struct BatchScore {
  ImageSum whole;
  double total;
  double weight;
  int64_t images;
  bool not_finite;
  bool any_identical;

  DEVMETRICS_INLINE static BatchScore empty() { return {ImageSum::empty(), 0, 0, 0, false, false}; }

  DEVMETRICS_INLINE void add(const BatchScore& other) {
    whole.add(other.whole);
    total += other.total;
    weight += other.weight;
    images += other.images;
    not_finite = not_finite || other.not_finite;
    any_identical = any_identical || other.any_identical;
  }
};

struct ImageScoring {
  /// A batch whose `y` spans more than this many data ranges earns a warning.
  static constexpr double kSpanLimit = 1.5;

  double data_range;
  bool decibels = false;  ///< Otherwise an image's score is the mean of its terms.
  bool pooled = false;    ///< Whether the state takes sums and terms instead of scores.
  double ceiling = __builtin_inf();

  /// `record`, unless null, gets the score, and the image's part of the total and of the weight.
  DEVMETRICS_INLINE BatchScore score(const ImageSum& image, double* record) const {
    const bool counts = image.terms > 0;
    const double mean = image.sum / image.terms;
    const double score = decibels ? smaller(-10 * __builtin_log10(mean), ceiling) : mean;
    const BatchScore part{.whole = image,
                          .total = pooled || !counts ? image.sum : score,
                          .weight = pooled || !counts ? image.terms : 1,
                          .images = counts ? 1 : 0,
                          .not_finite = !(image.sum - image.sum == 0),
                          .any_identical = counts && image.sum == 0};
    if (record != nullptr) {
      record[0] = score;
      record[1] = part.total;
      record[2] = part.weight;
    }
    return part;
  }

  DEVMETRICS_INLINE bool exceeds_range(const ImageSum& batch) const {
    return batch.y_max - batch.y_min > kSpanLimit * data_range;
  }

  DEVMETRICS_INLINE bool can_be_infinite() const { return decibels && ceiling == __builtin_inf(); }
};

struct ImageState {
  int64_t* images;
  double* total;
  double* weight;
  int64_t* not_finite;
  int64_t* range_exceeded;
  int64_t* infinite;  ///< Null unless the scoring can be.
  double* records;    ///< Null, or three numbers for each image.

  DEVMETRICS_INLINE double* record_of(int64_t image) const {
    return records == nullptr ? nullptr : records + (3 * image);
  }

  DEVMETRICS_INLINE void add(const BatchScore& batch, const ImageScoring& scoring) const {
    *images += batch.images;
    *total += batch.total;
    *weight += batch.weight;
    if (batch.not_finite) *not_finite = 1;
    if (scoring.exceeds_range(batch.whole)) *range_exceeded = 1;
    if (scoring.can_be_infinite() && batch.any_identical && (!scoring.pooled || batch.total == 0)) {
      *infinite = 1;
    }
  }
};

}  // namespace devmetrics::kernels
