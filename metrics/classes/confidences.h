#pragma once

#include "metrics/classes/labelled.h"

namespace devmetrics::builtin {

/// For each of some equal bins of confidence: its samples, their total confidence, and their hits.
class Confidences final : public Labelled {
 public:
  explicit Confidences(Setup& setup);

  void read(const Batch& given, Delta& delta) const override;
  bool read_whole(const Batch& given, std::span<Delta> deltas) const override;

  /// (3, bins)
  at::Tensor sums(const State& state) const { return state.sum(sums_); }

 private:
  int64_t bins_;
  Slot sums_;
};

}  // namespace devmetrics::builtin
