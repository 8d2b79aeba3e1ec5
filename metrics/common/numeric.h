#pragma once

#include "metrics/common/defining.h"

namespace devmetrics::builtin {

inline constexpr const char* kOverflow = "values so large that the result overflows";

/// The base of statistics of finite numbers.
class Numeric : public Statistic {
 public:
  /// `bad_values` says what is wrong with finite inputs that give no finite result.
  explicit Numeric(Setup& setup, const std::string& bad_values = kOverflow);

  /// Real dtypes, a batch dimension, and equal shapes; but (B,) goes with (B, 1).
  void check(const Batch& batch) const override;

  /// On the host, says which input is at fault if one is.
  [[noreturn]] void fail_on(const Batch& batch) const;

 protected:
  /// It is the first slot that each of them declares.
  static constexpr Slot kBadValues{1};

  /// Screens the batch for NaN and infinity.
  void screen_inputs(const Batch& batch, std::span<Delta> deltas) const;
};

/// Of a regression metric whose only option is per_output.
inline OptionSet output_options() {
  return {.type = "OutputOptions", .all = {option::per_output()}, .was_plain = true};
}

/// In the widest float of its device.
at::Tensor widened(const at::Tensor& tensor);

/// For each floating-point value. It takes fewer launches than isfinite() does.
at::Tensor is_not_finite(const at::Tensor& values);

/// Whether it may hold integers that a float64 rounds. Only on the host does it look at them, and a
/// device without float64 rounds everything.
bool may_round(const at::Tensor& tensor);

/// Each value as the nearest float64 and the remainder, along a new last dimension.
at::Tensor with_remainders(const at::Tensor& values);

/// (..., 2) from `with_remainders`, on the host: for each, the number of distinct values below it.
at::Tensor places_of(const at::Tensor& pairs);

}  // namespace devmetrics::builtin
