#pragma once

#include "metrics/common/numeric.h"
#include "metrics/retrieval/ranked_items.h"

namespace devmetrics::builtin {

/// Totals of a score of each query's best k items. Scores and relevance are (queries, items). Or
/// they are flat rows with the ids of their queries, which are kept, since a query's rows may come
/// in any batch.
class BestItems final : public Fanned<Numeric> {
 public:
  struct Formula {
    enum class Needs : uint8_t { kFirstHit, kAllHits, kIdealOrder };

    /// Of a query that has a relevant item.
    double (*on_host)(const BestItems& self, const ops::RankedQuery& query, int64_t k);
    /// (queries, cut-offs from 1 on). It may be NaN for a query that has no relevant item.
    at::Tensor (*by_ops)(const BestItems& self, const ops::RankedQueries& queries);
    Needs needs;
    bool divides_by_k = false;  ///< Then `by_ops` leaves that to the caller.
  };

  BestItems(Setup& setup, const Formula& formula);

  void check(const Batch& batch) const override;
  void read_for_all(const Batch& batch, std::span<Delta> deltas) const override;

  /// One for each cut-off.
  at::Tensor means(const State& state) const;

  /// Of the flat rows. Each query has its id and a row: its scores, its items, and its relevant
  /// items.
  Samples each_query(const State& state) const;

  const bool has_exponential_gain = find_option<std::string>("gain_function") == "exp_rank";
  const std::string divisor = find_option<std::string>("divide_by").value_or("");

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
  void read_by_ops(const Batch& batch, const at::Tensor& mask, const Weights& weights,
                   std::span<Delta> deltas) const;

  /// Writes one for each cut-off. Throws if the query has bad values.
  void score(const ops::RankedQuery& query, double* scores) const;
  at::Tensor scores_by_ops(const ops::RankedQueries& queries) const;

  /// `scores` has a row for each query. The next two have a boolean for each.
  void add(const at::Tensor& scores, const at::Tensor& has_items, const at::Tensor& has_relevant,
           const Weights& weights, const Doubts& doubts, Delta& delta) const;

  Samples scored_rows(const at::Tensor& rows, const at::Tensor& ids) const;

  Formula formula_;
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
