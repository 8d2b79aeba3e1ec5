#pragma once

#include "metrics/common/numeric.h"

namespace devmetrics::builtin {

/// Totals of a score of each query's best k items. Scores and relevance are (queries, items).
class BestItems final : public Fanned<Numeric> {
 public:
  /// Each query's score at each cut-off from 1 on, given the relevance of its best items and of
  /// all.
  using Score = at::Tensor (*)(const BestItems& self, const at::Tensor& ranked,
                               const at::Tensor& all);

  BestItems(Setup& setup, Score score);

  void check(const Batch& batch) const override;
  void read_for_all(const Batch& given, std::span<Delta> deltas) const override;

  at::Tensor is_relevant(const at::Tensor& relevance) const;

  /// One for each cut-off.
  at::Tensor means(const State& state) const { return state.sum(totals_).div(total_weight(state)); }

 private:
  void add(const at::Tensor& ranked, const at::Tensor& all, const Weights& weights,
           Delta& delta) const;

  Score score_;
  std::vector<int64_t> top_k_;
  double least_relevant_;
  Slot totals_{};
};

}  // namespace devmetrics::builtin
