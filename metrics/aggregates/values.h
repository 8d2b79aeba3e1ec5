#pragma once

#include "metrics/common/numeric.h"

namespace devmetrics::builtin {

/// Values, whose first dimension counts samples. In place of `y` it takes a weight for each sample,
/// or nothing.
class Values final : public Fanned<Numeric> {
 public:
  /// What is kept of them. The means are a weighted total and a weight.
  enum class Kept : uint8_t { kTotal, kMean, kMeanOfLogs, kLeast, kGreatest };

  Values(Setup& setup, Kept kept);

  void check(const Batch& batch) const override;
  void read_for_all(const Batch& given, std::span<Delta> deltas) const override;
  bool read_whole(const Batch& batch, std::span<Delta> deltas) const override;

  at::Tensor total(const State& state) const { return state.sum(values_); }
  at::Tensor mean(const State& state) const { return total(state).div(state.sum(weight_)); }
  at::Tensor extreme(const State& state) const { return state[values_]; }

 private:
  /// Applies a nan_strategy other than "error". Returns where a value is left out, if any can be.
  at::Tensor replace_nan(Batch& batch, std::span<Delta> deltas) const;

  /// The weights broadcast to the values.
  void add(const at::Tensor& values, const at::Tensor& weights, Delta& delta) const;
  bool has_weight() const { return kept_ == Kept::kMean || kept_ == Kept::kMeanOfLogs; }

  Kept kept_;
  Slot values_;
  Slot weight_{};
  std::optional<double> in_place_of_nan_;
  bool drops_nan_ = false;
  std::optional<Slot> dropped_nan_;
};

}  // namespace devmetrics::builtin
