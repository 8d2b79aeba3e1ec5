#pragma once

#include "metrics/classes/decisions.h"

namespace devmetrics::builtin {

struct Fraction {
  at::Tensor numerator;
  at::Tensor denominator;
};

/// Decisions, for a metric that is a fraction of each class's counts, and then perhaps averaged.
class Ratios final : public Decisions {
 public:
  using Formula = Fraction (*)(const Ratios& self, const ClassCounts& counts);

  /// `why_undefined` says what makes the denominator 0. `average` is for a metric that has no
  /// option of that name.
  Ratios(Setup& setup, Formula formula, const std::string& why_undefined, const char* average = "");

  at::Tensor averaged(const State& state) const;

 private:
  at::Tensor score_rows(const ClassCounts& counts) const override;

  Formula formula_;
  std::string average_;
  std::optional<double> zero_division_;
};

/// Those of Accuracy, which several metrics take.
OptionSet label_options();

}  // namespace devmetrics::builtin
