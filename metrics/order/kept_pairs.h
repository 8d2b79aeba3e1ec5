#pragma once

#include "metrics/common/numeric.h"

namespace devmetrics::builtin {

/// Keeps every pair of values, for metrics that need them all at once. They finish on the host.
class KeptPairs final : public Numeric {
 public:
  /// Float64 vectors, or with `per_output` matrices with a column for each output.
  struct Both {
    at::Tensor y_pred;
    at::Tensor y;
  };

  struct Errors {
    at::Tensor errors;  ///< y - y_pred
    at::Tensor y;
    at::Tensor y_remainders;  ///< What a float64 could not hold of y, or undefined.

    /// y - mean y.
    at::Tensor deviations() const;
  };

  explicit KeptPairs(Setup& setup);

  void read(const Batch& batch, Delta& delta) const override;

  /// Numbers that are in the same order as the values, and have the same ties.
  Both in_order(const State& state) const;
  Errors errors(const State& state) const;

 private:
  /// All of them, as `with_remainders` gives them.
  Both exactly(const State& state) const;

  bool per_output_;
  Slot y_pred_;
  Slot y_;
  Slot wide_;  // both sides of the batches that have int64 values, with their remainders
};

}  // namespace devmetrics::builtin
