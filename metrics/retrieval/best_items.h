#pragma once

#include "metrics/common/numeric.h"
#include "metrics/retrieval/ranked_items.h"

namespace devmetrics::builtin {

/// Totals of a score of each query's best k items. Scores and relevance are (queries, items). Or
/// they are flat rows with the ids of their queries, which are kept, since a query's rows may come
/// in any batch.
class BestItems final : public Fanned<Numeric> {
 public:
  BestItems(Setup& setup, kernels::RankingFormula formula);

  void check(const Batch& batch) const override;
  void read_for_all(const Batch& batch, std::span<Delta> deltas) const override;

  /// One for each cut-off.
  at::Tensor means(const State& state) const;

  /// Of the flat rows. Each query has its id and a row: its scores, its items, and its relevant
  /// items.
  Samples each_query(const State& state) const;

 private:
  /// What the metrics that share a read have noticed.
  struct Doubts {
    at::Tensor slight_relevance;
    at::Tensor telling_tie;
  };

  static ops::RankingSpec spec_for(std::span<const Delta> deltas);

  void keep_rows(const Batch& batch, std::span<Delta> deltas) const;
  void read_on_host(const Batch& batch, const at::Tensor& mask, const Weights& weights,
                    std::span<Delta> deltas) const;
  bool suits_device_kernel(int64_t items) const;
  void read_on_device(const Batch& batch, const at::Tensor& mask, std::span<Delta> deltas) const;
  void read_by_ops(const Batch& batch, const at::Tensor& mask, const Weights& weights,
                   std::span<Delta> deltas) const;

  /// Writes one for each cut-off. Throws if the query has bad values.
  void score(const ops::RankedQuery& query, double* scores) const;

  /// `scores` has a row for each query. The next two have a boolean for each.
  void add(const at::Tensor& scores, const at::Tensor& has_items, const at::Tensor& has_relevant,
           const Weights& weights, const Doubts& doubts, Delta& delta) const;

  Samples scored_rows(const at::Tensor& rows, const at::Tensor& ids) const;

  kernels::RankingScoring scoring_;
  std::vector<int64_t> top_k_;
  ops::RankingSpec spec_;
  bool warns_of_ties_;
  bool warns_of_slight_relevance_;
  Slot totals_{};
  Slot rows_{};  // a score, a relevance, and 1 unless the row is masked out
  Slot ids_{};
  Slot slight_relevance_{};
  Slot telling_tie_{};
};

}  // namespace devmetrics::builtin
