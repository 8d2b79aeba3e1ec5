#pragma once

#include "kernels/common/pairwise.h"
#include "metrics/common/numeric.h"

namespace devmetrics::builtin {

using kernels::PairFormula;

/// The sum, the maximum or the moments of a formula of each pair of elements, from a fused kernel.
/// One pass serves all the formulas of a group.
class Pairs final : public Fanned<Numeric> {
 public:
  /// For each output: means, and sums of products of deviations, of the formula's variable a and y.
  struct Moments {
    at::Tensor count, a_mean, aa, ay, yy;
  };

  Pairs(Setup& setup, PairFormula formula, const std::string& bad_values = kOverflow);

  void read_for_all(const Batch& batch, std::span<Delta> deltas) const override;
  at::DimVector units(const Batch& batch) const override;
  int64_t turn() const override { return is_moments(formula_) ? 1 : 0; }

  at::Tensor total(const State& state) const { return state.sum(values_); }
  at::Tensor mean(const State& state) const { return total(state).div(total_weight(state)); }
  at::Tensor largest(const State& state) const { return state[values_]; }
  Moments moments(const State& state) const;

 private:
  /// Moments are kept for each index of dimension 1.
  int64_t series_in(const at::Tensor& y) const;
  int64_t samples_in(const at::Tensor& y) const;
  /// False if the form in tensor ops must read the batch.
  bool read_shares(const Batch& batch, Delta& delta) const;
  void read_aten(const Batch& given, Delta& delta) const;
  void read_fused(const Batch& batch, int64_t series, std::span<Delta> deltas) const;

  PairFormula formula_;
  Slot values_;
  bool sums_outputs_;
};

}  // namespace devmetrics::builtin
