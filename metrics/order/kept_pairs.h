#pragma once

#include <c10/util/FunctionRef.h>

#include "metrics/common/numeric.h"

namespace devmetrics::builtin {

/// Keeps every pair of values, for metrics that need them all at once. They finish on the host.
class KeptPairs final : public Numeric {
 public:
  struct Errors {
    at::Tensor errors;  ///< y - y_pred
    at::Tensor y;
    at::Tensor y_remainders;  ///< What a float64 could not hold of y, or undefined.
    at::Tensor weights{};     ///< Positive, or undefined.

    /// y - mean y.
    at::Tensor deviations() const;

    /// Of values that go with the errors.
    at::Tensor mean(const at::Tensor& values) const;
    at::Tensor median(const at::Tensor& values) const;
  };

  /// Ranks take no weights.
  enum class Use : uint8_t { kErrors, kRanks };

  explicit KeptPairs(Setup& setup, Use use = Use::kErrors);

  at::DimVector units(const Batch& batch) const override;
  void read(const Batch& batch, Delta& delta) const override;

  /// The score of all the pairs, or with `per_output` of each output's. `score` gets numbers that
  /// are in the same order as the values, and have the same ties.
  at::Tensor of_orders(
      const State& state,
      c10::function_ref<at::Tensor(const at::Tensor& y_pred, const at::Tensor& y)> score) const;

  /// The score of all the errors, or with `per_output` of each output's.
  at::Tensor of_errors(const State& state, at::Tensor (*score)(const Errors&)) const;

 private:
  /// Float64 vectors, or with `per_output` matrices with a column for each output.
  struct Both {
    at::Tensor y_pred;
    at::Tensor y;
  };

  Both in_order(const State& state) const;
  at::Tensor column_of(const at::Tensor& rows, int64_t output) const;
  at::Tensor of_each_output(const at::Tensor& rows,
                            c10::function_ref<at::Tensor(int64_t)> score) const;

  /// All of them, as `with_remainders` gives them.
  Both exactly(const State& state) const;

  void read_weighted(const Batch& batch, const Weights& weights, Delta& delta) const;
  Errors unweighted_errors(const State& state) const;

  /// A row for each element, or with `per_output` a column for each output too.
  at::Tensor rows_of(const at::Tensor& tensor) const;

  Use use_;
  bool per_output_;
  Slot y_pred_;
  Slot y_;
  Slot wide_;      // both sides of the batches that have int64 values, with their remainders
  Slot weighted_;  // a row of the fields of Errors for each element of a batch with weights or a
                   // mask
};

}  // namespace devmetrics::builtin
