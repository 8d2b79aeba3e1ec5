#pragma once

#include "core/split.h"
#include "metrics/common/defining.h"
#include "metrics/intervals/resampling.h"

namespace devmetrics::builtin {

/// Another metric's state, with an axis of 64 buckets. A sample's id, or else its position, decides
/// its bucket. Two models share the buckets, so that their errors are paired.
class Buckets final : public detail::Split {
 public:
  Buckets(Setup& setup, bool compares);

  /// For each model: all the buckets, and then each resample of them.
  void for_each_part(const State& state, Visit visit) const override;

  /// Rows of the value, the low end and the high end, and for two models the p-value.
  at::Tensor estimate(const State& state) const;

  /// The same, from a value for each state that for_each_part visits.
  at::Tensor estimate_from(const State& state, const at::Tensor& values,
                           const detail::Sampling& sampling) const;

  const detail::Sampling& sampling() const { return base().traits.sampling; }

 private:
  detail::Partition partition(const Batch& batch, c10::Device device,
                              std::span<Delta> deltas) const override;
  bool uses_up_ids() const override { return true; }
  ops::Resampling resampling(const State& state) const;

  size_t models_;
  double confidence_;
  Kernel table_;    // of bucket_table
  Slot dependent_;  // the samples that came with ids, weights or several elements
};

}  // namespace devmetrics::builtin
