#pragma once

#include <span>
#include <vector>

#include "devmetrics/definition.h"

// From a metric's value on some choices of buckets to its interval. docs/intervals.md has the
// method.
namespace devmetrics::ops {

inline constexpr int64_t kBuckets = 64;

class Resampling {
 public:
  /// Of the buckets that have samples. It leaves out each in turn, which is the jackknife. That
  /// fails for a median, and `in_halves` it takes balanced halves of them instead.
  Resampling(std::span<const int64_t> buckets, bool in_halves);

  int64_t buckets() const { return std::ssize(choices_.front()); }
  bool has_enough() const { return choices_.size() > 1; }

  /// All the buckets, and then each resample.
  const std::vector<std::vector<int64_t>>& choices() const { return choices_; }

  /// Of the first value, from one for each choice.
  double standard_error(std::span<const double> values) const;

 private:
  std::vector<std::vector<int64_t>> choices_;
};

class Estimator {
 public:
  struct Found {
    double value;
    double low;
    double high;
    double p_value = NAN;
    const char* doubt = nullptr;  ///< Why the interval is the whole range, if it is.
  };

  /// There are at least `independent` independent samples or clusters.
  Estimator(const Resampling& resampling, const detail::Sampling& sampling, double confidence,
            int64_t independent);

  // Each takes a value for each choice.
  Found of(std::span<const double> values) const;
  Found of_gap(std::span<const double> a, std::span<const double> b) const;

 private:
  /// Null if the standard error gives an interval. `size` is that of the values it came from.
  const char* doubt_about(double error, double size) const;

  const Resampling& resampling_;
  detail::Sampling sampling_;
  double quantile_;
  double unseen_share_;  // the largest share of the samples that could all have been missed
};

}  // namespace devmetrics::ops
