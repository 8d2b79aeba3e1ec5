#pragma once

#include "devmetrics/metric.h"

namespace devmetrics::kernels {
enum class PairFormula : uint8_t;
}

namespace devmetrics::metrics::detail {

/// The base of metrics of two equal-shaped tensors of finite numbers.
class DEVMETRICS_API NumericMetric : public Metric {
 protected:
  /// `bad_values` says what is wrong with finite inputs that give no finite result.
  NumericMetric(std::string name, Settings settings, const Placement& placement,
                const std::string& bad_values = "values so large that the result overflows");

  /// Screens the batch for NaN and infinity, and gives a tensor of it in the widest float.
  void screen_inputs(const Batch& batch, State& state) const;
  static at::Tensor widened(const at::Tensor& tensor);

  /// On the host, says which input is at fault if one is.
  [[noreturn]] void fail(const Batch& batch, const State& state) const;
  Slot fault_slot() const { return fault_; }

 private:
  void check(const Batch& batch) const override;

  Slot fault_;
};

/// The base of metrics that follow from one fused pass over the pairs.
class DEVMETRICS_API PairwiseMetric : public NumericMetric {
 protected:
  /// For each output: means, and sums of products of deviations, of the formula's variable a and y.
  struct Moments {
    at::Tensor count, a_mean, aa, ay, yy;
  };

  PairwiseMetric(std::string name, Settings settings, const Placement& placement,
                 kernels::PairFormula formula,
                 const std::string& bad_values = "values so large that the result overflows");

  /// Then `mean` divides by the first dimension alone. Call it only while constructing.
  void count_whole_samples() { counts_elements_ = false; }

  at::Tensor total(const State& state) const { return state.sum(values_); }
  at::Tensor mean(const State& state) const { return total(state).div(state[State::kSamples]); }
  const at::Tensor& largest(const State& state) const { return state[values_]; }
  Moments moments(const State& state) const;

 private:
  void accumulate(const Batch& batch, State& state) const final;

  kernels::PairFormula formula_;
  Slot values_;
  bool counts_elements_ = true;
};

/// The base of metrics that are the mean of a score for each sample's vector.
class DEVMETRICS_API RowMetric : public NumericMetric {
 protected:
  using NumericMetric::NumericMetric;

  /// From (B, D) to (B,).
  virtual at::Tensor of_rows(const at::Tensor& y_pred, const at::Tensor& y) const = 0;

 private:
  void accumulate(const Batch& batch, State& state) const final;
  at::Tensor finish(const State& state) const final;

  Slot total_ = declare(StateSpec::sum("total"));
};

/// The base of metrics that need all the values at once. It keeps them, and finishes on the host.
class DEVMETRICS_API OrderMetric : public NumericMetric {
 protected:
  OrderMetric(std::string name, Settings settings, const Placement& placement);

  /// Of two float64 vectors.
  virtual at::Tensor of_all(const at::Tensor& y_pred, const at::Tensor& y) const = 0;

  /// |y - y_pred| / |scale|, and 0 where the prediction is exact.
  static at::Tensor relative_errors(const at::Tensor& y_pred, const at::Tensor& y,
                                    const at::Tensor& scale);

 private:
  void accumulate(const Batch& batch, State& state) const final;
  at::Tensor finish(const State& state) const final;

  Slot y_pred_ = declare(StateSpec::list("y_pred", at::kDouble));
  Slot y_ = declare(StateSpec::list("y", at::kDouble));
};

/// The base of statistics of values, whose first dimension counts samples. In place of `y` they
/// take a weight for each sample, or nothing.
class DEVMETRICS_API AggregateMetric : public NumericMetric {
 protected:
  AggregateMetric(std::string name, Settings settings, const Placement& placement,
                  const std::string& bad_values = "a negative weight");

  /// The weights broadcast to the values.
  virtual void add(const at::Tensor& values, const at::Tensor& weights, State& state) const = 0;

 private:
  void check(const Batch& batch) const final;
  void accumulate(const Batch& batch, State& state) const final;
};

}  // namespace devmetrics::metrics::detail
