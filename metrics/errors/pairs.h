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

  /// A formula with the value of its parameter.
  struct Term {
    // NOLINTNEXTLINE(google-explicit-constructor)
    Term(PairFormula formula, std::optional<double> parameter = {})
        : formula(formula), parameter(parameter) {}

    PairFormula formula;
    std::optional<double> parameter;
  };

  /// With `sums_sizes`, it keeps the sum of |y| too.
  Pairs(Setup& setup, Term term, const std::string& bad_values = kOverflow,
        bool sums_sizes = false);

  void read_for_all(const Batch& batch, std::span<Delta> deltas) const override;
  at::DimVector units(const Batch& batch) const override;
  int64_t turn() const override { return has_series() ? 1 : 0; }

  // With per_output, these four have a value for each output.
  at::Tensor total(const State& state) const { return state.sum(values_); }
  at::Tensor total_size(const State& state) const { return state.sum(*sizes_); }
  at::Tensor mean(const State& state) const;
  at::Tensor largest(const State& state) const;

  Moments moments(const State& state) const;

  /// With per_output the scores themselves, and otherwise the mean of those that are defined.
  at::Tensor of_outputs(const at::Tensor& scores) const {
    return per_output_ ? scores : mean_of_defined(scores);
  }

 private:
  /// Whether it keeps something for each index of dimension 1.
  bool has_series() const { return per_output_ || is_moments(formula_); }
  int64_t series_in(const at::Tensor& y) const;
  int64_t samples_in(const at::Tensor& y) const;
  /// False if the form in tensor ops must read the batch.
  bool read_shares(const Batch& batch, Delta& delta) const;
  void read_aten(const Batch& given, Delta& delta) const;
  void read_fused(const Batch& batch, int64_t series, std::span<Delta> deltas) const;

  PairFormula formula_;
  std::optional<double> parameter_;
  bool sums_outputs_;
  bool per_output_;
  Slot values_{};
  std::optional<Slot> sizes_;
  std::optional<Slot> output_weights_;  // since a mask may leave out more of one output
};

}  // namespace devmetrics::builtin
