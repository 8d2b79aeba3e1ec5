#pragma once

#include "metrics/classes/decisions.h"

namespace devmetrics::builtin {

struct Fraction {
  at::Tensor numerator;
  at::Tensor denominator;
};

/// The option of that name, checked.
std::optional<double> zero_division_of(const Statistic& metric);

/// A fraction of each class's counts, and how the classes are then averaged.
class Ratio {
 public:
  using Formula = Fraction (*)(const Statistic& metric, const ClassCounts& counts);

  struct Kind {
    Formula formula;
    const char* why_undefined;  ///< What makes the denominator 0.
    const char* average = "";   ///< For a metric that has no option of that name.
  };

  Ratio(Setup& setup, const Labelled& metric, const Kind& kind);

  bool averages_samples() const { return average_ == "samples"; }

  at::Tensor of(const ClassCounts& counts) const;

  /// Of counts whose last dimension is the classes.
  at::Tensor averaged(const ClassCounts& counts, bool is_binary) const;

 private:
  const Labelled& metric_;
  Formula formula_;
  std::string average_;
  std::optional<double> zero_division_;
  bool needs_target_;  // a single case says nothing of a class that it lacks
};

/// Decisions, for a metric that is a Ratio of the counts of all the data.
class Ratios final : public Decisions {
 public:
  Ratios(Setup& setup, const Ratio::Kind& kind);

  at::Tensor averaged(const State& state) const;

 private:
  at::Tensor score_rows(const ClassCounts& counts) const override { return ratio_.of(counts); }

  Ratio ratio_;
};

/// Those of Accuracy, which several metrics take.
OptionSet label_options();

}  // namespace devmetrics::builtin
