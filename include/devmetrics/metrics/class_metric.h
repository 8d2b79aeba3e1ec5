#pragma once

#include "devmetrics/metrics/label_metric.h"

namespace devmetrics::metrics::detail {

/// For each class or label, or for each multilabel sample; as floats.
struct ClassCounts {
  at::Tensor hits;
  at::Tensor predicted;
  at::Tensor actual;
  at::Tensor total;
};

/// The base of metrics that count decisions.
class DEVMETRICS_API ClassMetric : public LabelMetric {
 public:
  /// What it keeps. Multilabel input is always kept for each label.
  enum class Table : uint8_t { kCorrect, kPerClass, kMatrix };

 protected:
  /// With `scores_rows`, multilabel samples go through `score_rows`.
  ClassMetric(std::string name, Settings settings, const Placement& placement, const Labels& labels,
              Table table, bool scores_rows = false);

  const at::Tensor& table(const State& state) const { return state[counts_]; }
  at::Tensor float_table(const State& state) const;
  ClassCounts class_counts(const State& state) const;
  at::Tensor mean_row_score(const State& state) const;

  /// NaN leaves a sample out.
  virtual at::Tensor score_rows(const ClassCounts& counts) const;

 private:
  void accumulate(const Batch& batch, State& state) const final;
  void add_multilabel(const Batch& batch, const ops::LabelShape& shape, State& state) const;
  void check_fits(int64_t classes) const;

  Table table_;
  Slot counts_;
  std::optional<Slot> row_scores_;  // their total and their count
};

struct Fraction {
  at::Tensor numerator;
  at::Tensor denominator;
};

struct Averaging {
  Averaged average;
  std::optional<double> zero_division;
};

/// The base of metrics that are a fraction of each class's counts, and then perhaps averaged.
class DEVMETRICS_API RatioMetric : public ClassMetric {
 protected:
  /// `why_undefined` says what makes the denominator 0.
  RatioMetric(std::string name, Settings settings, const Placement& placement, const Labels& labels,
              Averaging averaging, const std::string& why_undefined);

  virtual Fraction fraction(const ClassCounts& counts) const = 0;

 private:
  at::Tensor score_rows(const ClassCounts& counts) const final;
  at::Tensor finish(const State& state) const final;

  Averaging averaging_;
};

/// The options, with `average` if theirs is unset.
template <class Options>
Options averaged_by_default(Options options, const char* average) {
  if (options.average.name.empty()) options.average = average;
  return options;
}

template <class Options>
Averaging averaging_of(const Options& options, const char* by_default) {
  return {averaged_by_default(options, by_default).average, options.zero_division};
}

DEVMETRICS_API void check_beta(const std::string& metric, double beta);
DEVMETRICS_API Fraction f_beta(const ClassCounts& counts, double beta);
DEVMETRICS_API Fraction intersection_over_union(const ClassCounts& counts);

}  // namespace devmetrics::metrics::detail
