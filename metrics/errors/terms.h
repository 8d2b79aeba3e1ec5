#pragma once

#include "metrics/common/numeric.h"

namespace devmetrics::builtin {

/// The mean of a function of the pair that is written in tensor ops.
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

  Terms(Setup& setup, Function function, const std::string& bad_values = kOverflow);

  void read_for_all(const Batch& given, std::span<Delta> deltas) const override;

  at::Tensor mean(const State& state) const { return state.sum(total_).div(total_weight(state)); }

 private:
  Function function_;
  Slot total_;
};

}  // namespace devmetrics::builtin
