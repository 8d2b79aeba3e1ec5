#pragma once

#include "devmetrics/metric.h"

namespace devmetrics::metrics::detail {

/// The base of metrics of two equal-shaped tensors of finite numbers.
class DEVMETRICS_API NumericMetric : public Metric {
 protected:
  static constexpr const char* kOverflow = "values so large that the result overflows";

  /// `bad_values` says what is wrong with finite inputs that give no finite result.
  NumericMetric(std::string name, Settings settings, const Placement& placement,
                const std::string& bad_values = kOverflow);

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

}  // namespace devmetrics::metrics::detail
