#pragma once

#include "metrics/classes/labelled.h"
#include "metrics/fairness/declared_groups.h"

namespace devmetrics::builtin {

/// Some rates of decisions, for each group of samples.
class GroupRates final : public Labelled {
 public:
  /// For each sample, the numerator of each rate and then their denominator.
  using Tally = at::Tensor (*)(const ops::Decisions& decisions, const ops::LabelShape& shape);

  GroupRates(Setup& setup, Needs needs, Tally tally);

  at::DimVector units(const Batch& batch) const override { return {batch.y.size(0)}; }
  void read(const Batch& given, Delta& delta) const override;

  /// Between any two groups, in any of the rates.
  at::Tensor largest_gap(const State& state) const;

 private:
  Tally tally_;
  DeclaredGroups groups_;
  Slot counts_;
  Slot weighted_counts_;
};

}  // namespace devmetrics::builtin
