#pragma once

#include "kernels/common/row_terms.h"
#include "metrics/common/numeric.h"

namespace devmetrics::builtin {

/// The mean of a function of each pair of samples.
class Terms final : public Fanned<Numeric> {
 public:
  /// The pair as (B, D), in the widest float.
  struct Rows {
    at::Tensor y_pred;
    at::Tensor y;
    bool squares_fit;  ///< Whether no square of a value can overflow or underflow.
  };

  /// Gives a term for each sample.
  using Function = at::Tensor (*)(const Terms& self, const Rows& rows);

  /// `fused` is the same function, if a fused kernel has it.
  Terms(Setup& setup, Function function, std::optional<kernels::RowTermsProblem::Term> fused,
        const std::string& bad_values = kOverflow);

  void read_for_all(const Batch& given, std::span<Delta> deltas) const override;
  bool read_whole(const Batch& batch, std::span<Delta> deltas) const override;

  at::Tensor mean(const State& state) const { return state.sum(total_).div(total_weight(state)); }

 private:
  Function function_;
  std::optional<kernels::RowTermsProblem::Term> fused_;
  Slot total_;
};

}  // namespace devmetrics::builtin
