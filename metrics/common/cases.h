#pragma once

#include "metrics/common/tile_sums.h"

namespace devmetrics::builtin {

/// The slots of a metric whose value is the mean of each sample's own scores. A score of NaN is
/// undefined, and is left out of its mean.
class Cases {
 public:
  /// With the option per_sample, it keeps each sample's scores, and an id counts once.
  Cases(Setup& setup, const Statistic& owner);

  /// `scores` has a row for each sample, and `weights` are for samples. It counts them too.
  void add(const at::Tensor& scores, const at::Tensor& ids, const Weights& weights,
           Delta& delta) const;

  /// For a fused kernel that gives each sample one score, and without per_sample. Its column
  /// `total` sums the scores that are defined, and the next one counts them.
  SumsWriter::Columns columns_for(int64_t total, Delta& delta) const;

  at::Tensor means(const State& state) const;
  Samples samples(const State& state) const;

 private:
  /// The rows that count: those with a weight, and of those with one id only the first.
  at::Tensor counted_rows(const State& state) const;

  const Statistic& owner_;
  bool keeps_each_;
  Slot scores_{};   // or their weighted totals
  Slot weights_{};  // or the total weight of each defined score
  Slot ids_{};
};

/// The means along the last dimension of the values that are not NaN. Weights may be undefined.
at::Tensor means_of_defined(const at::Tensor& values, const at::Tensor& weights = {});

}  // namespace devmetrics::builtin
