#pragma once

#include <ATen/core/Tensor.h>

#include <array>
#include <span>
#include <vector>

#include "kernels/common/ranking.h"
#include "kernels/common/row_scan.h"

// The order of a query's items. Only the top of the order is worked out.
namespace devmetrics::ops {

using kernels::kNoCutOff;
using kernels::Ties;

/// What some metrics need to know of an order.
struct RankingSpec {
  double least_relevant;  ///< Positive.
  Ties ties = Ties::kFirst;
  int64_t depth = 0;             ///< The largest cut-off.
  int64_t ideal_depth = 0;       ///< The same for the best possible order.
  bool needs_only_first = true;  ///< Of the relevant items.
};

/// One query, on the host.
class RankedQuery {
 public:
  /// A relevant item, or one that ties with it. It has the ranks from `first` to below `end`,
  /// counted from 0. That is more than one only where ties are averaged.
  struct Hit {
    double relevance;
    int64_t first;
    int64_t end;
  };

  /// Takes one row of each view, whose mask may have no data. It reuses its memory.
  void rank(const RankingSpec& spec, const kernels::View& scores, const kernels::View& relevance,
            const kernels::View& mask, int64_t row, int64_t width);

  /// NaN if a gain overflows.
  double score(const kernels::RankingScoring& scoring, int64_t cut_off) const;

  std::vector<Hit> hits;      ///< In order, as far as the depth.
  std::vector<double> ideal;  ///< The highest relevances that count, falling.
  int64_t items = 0;
  int64_t relevant = 0;
  bool has_bad_scores = false;
  bool has_bad_relevance = false;
  bool has_slight_relevance = false;  ///< Above 0, but too little to count.
  bool has_telling_tie = false;       ///< Between items of unequal relevance, within the depth.

 private:
  struct Item {
    double score;
    int64_t index;
  };

  struct Row {
    kernels::RowSummary read(const kernels::RowScan& given, int64_t row, int32_t* listed);

    /// Prepares the next two for a search of about so many items.
    void fold(int64_t wanted);

    /// A value that at least `count` items reach, or else -infinity.
    double floor_for(int64_t count);

    /// Calls `visit(index)` for each item that reaches `floor`.
    template <class Visit>
    void for_each_from(double floor, Visit visit) const;

    double value(int64_t index) const { return element(values, index); }
    double maximum(int64_t group) const { return element(maxima.data(), group); }
    double element(const void* array, int64_t index) const {
      return scan.in_double ? static_cast<const double*>(array)[index]
                            : static_cast<const float*>(array)[index];
    }

    kernels::RowScan scan{};
    int64_t groups = 0;
    const void* values = nullptr;
    std::vector<std::byte> room;
    std::vector<std::byte> maxima;
    std::vector<double> spare;
  };

  bool lists_relevant() const;

  /// Calls `visit(index)` for each relevant item.
  template <class Visit>
  void for_each_relevant(const RankingSpec& spec, Visit visit) const;

  void find_ideal(const RankingSpec& spec);

  /// Finds the rank of each relevant item by counting the scores above it. It gives up, with false,
  /// on a tie or where a sort would be quicker.
  bool place_relevant(const RankingSpec& spec);

  /// Fills `shortlist_`, and returns how many items that are not relevant rank above all of it.
  int64_t find_shortlist(const RankingSpec& spec);

  Row scores_;
  Row relevance_;
  std::array<int32_t, kernels::RowSummary::kRoomForList> listed_{};  // the relevant, if few
  std::vector<Item> shortlist_;
};

/// All the queries of a batch, by tensor ops that never wait. The mask may be undefined.
struct RankedQueries {
  RankedQueries(const RankingSpec& spec, const at::Tensor& y_pred, const at::Tensor& y,
                const at::Tensor& mask);

  /// (queries, cut-offs). It may be NaN for a query that has no relevant item.
  at::Tensor scores(const kernels::RankingScoring& scoring, at::IntArrayRef cut_offs) const;

  at::Tensor has_telling_tie() const;

  at::Tensor all;     ///< The relevance of every item, which is 0 unless it counts.
  at::Tensor ranked;  ///< The same for the best items, in order.
  at::Tensor ranks;   ///< From 1.
  at::Tensor items;   ///< How many each query has.

 private:
  /// The gain at each rank, where `gain` gives that of a relevance, and is 0 for 0.
  at::Tensor gains(at::Tensor (*gain)(const at::Tensor&)) const;

  /// These give (queries, cut-offs from 1 on). A precision is not yet divided by its cut-off.
  at::Tensor at_every_cut_off(const kernels::RankingScoring& scoring) const;
  at::Tensor normalised_gains(bool is_exponential) const;

  bool averages_;
  at::Tensor best_scores_;
  at::Tensor is_at_cut_;  // for every item, whether it ties with the last of the best
};

}  // namespace devmetrics::ops
