#pragma once

#include "metrics/classes/labelled.h"

namespace devmetrics::builtin {

/// The total of a loss of predicted probabilities: of each class, or of class 1.
class Probabilities final : public Labelled {
 public:
  enum class Loss : uint8_t { kLog, kBrier };

  Probabilities(Setup& setup, Loss loss);

  void read(const Batch& given, Delta& delta) const override;
  bool read_whole(const Batch& given, std::span<Delta> deltas) const override;

  at::Tensor mean(const State& state) const { return state.sum(total_).div(total_weight(state)); }

 private:
  /// For each target. `labels` is in the shape of y.
  at::Tensor losses(const at::Tensor& shares, const at::Tensor& labels, bool has_scores) const;

  Loss loss_;
  Slot total_;
};

}  // namespace devmetrics::builtin
