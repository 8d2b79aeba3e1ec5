#pragma once

#include <ATen/core/Tensor.h>

#include <functional>
#include <span>

namespace devmetrics::ops {

/// How many of each class score at least `threshold`.
struct CurvePoint {
  double threshold;
  double positives;
  double negatives;
};

/// One class against the rest, on the host. Scores are a float64 vector with no NaN.
class Curve {
 public:
  /// A label of 1 is positive, one of 0 is negative, and any other is left out. Labels are int8.
  Curve(const at::Tensor& scores, const at::Tensor& labels);

  /// The same with a float64 weight for each score.
  Curve(const at::Tensor& scores, const at::Tensor& labels, const at::Tensor& weights);

  /// From (2, bins) float64 counts of negatives and positives, with each bin's lower edge.
  Curve(const at::Tensor& counts, double lowest, double highest);

  double positives() const { return positives_; }
  double negatives() const { return negatives_; }

  /// Once for each distinct score, from the highest down.
  void for_each_point(const std::function<void(const CurvePoint&)>& visit) const;

  /// These are NaN where they are undefined.
  double area_under_roc() const;
  /// Up to a false positive rate, and scaled as McClish does, so that chance still scores 1/2.
  double partial_area_under_roc(double highest_rate) const;
  /// The rate at which false positives and false negatives are equally likely.
  double equal_error_rate(bool interpolates) const;
  double average_precision(std::span<const double> recalls = {}) const;

 private:
  std::array<std::vector<uint64_t>, 2> keys_;  // of negatives and positives, sorted
  std::vector<CurvePoint> points_;             // in place of the keys
  double positives_ = 0;
  double negatives_ = 0;
};

}  // namespace devmetrics::ops
