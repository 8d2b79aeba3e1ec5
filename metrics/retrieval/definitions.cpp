#include <ATen/ops/pow.h>

#include <algorithm>

#include "metrics/retrieval/best_items.h"

namespace devmetrics::builtin {
namespace {

using ops::RankedQueries;
using ops::RankedQuery;
using Needs = BestItems::Formula::Needs;

double hits_among(const RankedQuery& query, int64_t k) {
  double hits = 0;
  for (const RankedQuery::Hit& hit : query.hits) {
    hits += static_cast<double>(std::clamp(k, hit.first, hit.end) - hit.first) /
            static_cast<double>(hit.end - hit.first);
  }
  return hits;
}

at::Tensor relevant_in(const RankedQueries& queries) {
  return queries.all.sign().sum(1, /*keepdim=*/true);
}

constexpr BestItems::Formula kHit{
    [](const BestItems& /*self*/, const RankedQuery& query, int64_t k) {
      return !query.hits.empty() && query.hits.front().first < k ? 1.0 : 0.0;
    },
    [](const BestItems& /*self*/, const RankedQueries& queries) {
      return queries.hits().cumsum(1).clamp_max(1);
    },
    Needs::kFirstHit};

constexpr BestItems::Formula kReciprocalRank{
    [](const BestItems& self, const RankedQuery& query, int64_t k) {
      return kHit.on_host(self, query, k) > 0 ? 1 / static_cast<double>(query.hits.front().end) : 0;
    },
    [](const BestItems& /*self*/, const RankedQueries& queries) {
      const at::Tensor hits = queries.hits();
      return hits.mul(hits.cumsum(1).eq(1)).div(queries.ranks).cumsum(1);
    },
    Needs::kFirstHit};

constexpr BestItems::Formula kPrecisionAtK{
    [](const BestItems& /*self*/, const RankedQuery& query, int64_t k) {
      return hits_among(query, k) / static_cast<double>(k == ops::kNoCutOff ? query.items : k);
    },
    [](const BestItems& /*self*/, const RankedQueries& queries) {
      return queries.hits().cumsum(1);
    },
    Needs::kAllHits, /*divides_by_k=*/true};

constexpr BestItems::Formula kRecallAtK{
    [](const BestItems& /*self*/, const RankedQuery& query, int64_t k) {
      return hits_among(query, k) / static_cast<double>(query.relevant);
    },
    [](const BestItems& /*self*/, const RankedQueries& queries) {
      return queries.hits().cumsum(1).div(relevant_in(queries));
    },
    Needs::kAllHits};

constexpr BestItems::Formula kAveragePrecision{
    [](const BestItems& self, const RankedQuery& query, int64_t k) {
      double hits = 0;
      double total = 0;
      for (const RankedQuery::Hit& hit : query.hits) {
        if (hit.first < k) total += ++hits / static_cast<double>(hit.end);
      }
      if (self.divisor == "retrieved") return total / std::max(hits, 1.0);
      return total / static_cast<double>(self.divisor == "relevant" ? query.relevant
                                                                    : std::min(query.relevant, k));
    },
    [](const BestItems& self, const RankedQueries& queries) {
      const at::Tensor hits = queries.hits();
      const at::Tensor so_far = hits.cumsum(1);
      return so_far.mul(hits)
          .div(queries.ranks)
          .cumsum(1)
          .div(self.divisor == "retrieved"  ? so_far.clamp_min(1)
               : self.divisor == "relevant" ? relevant_in(queries)
                                            : relevant_in(queries).minimum(queries.ranks));
    },
    Needs::kAllHits};

double normalised_gain(const BestItems& self, const RankedQuery& query, int64_t k) {
  const auto gain_of = [&](double relevance) {
    return self.has_exponential_gain ? std::exp2(relevance) - 1 : relevance;
  };
  double gain = 0;
  // Hits that tie share their ranks, so those are discounted once for all of them.
  int64_t known = -1;
  double discount = 0;
  for (const RankedQuery::Hit& hit : query.hits) {
    if (hit.first >= k) break;
    if (std::exchange(known, hit.first) != hit.first) {
      discount = 0;
      for (int64_t rank = hit.first; rank < std::min(hit.end, k); ++rank)
        discount += 1 / std::log2(static_cast<double>(rank + 2));
    }
    gain += gain_of(hit.relevance) * discount / static_cast<double>(hit.end - hit.first);
  }
  double ideal = 0;
  for (int64_t rank = 0; rank < std::min(std::ssize(query.ideal), k); ++rank)
    ideal += gain_of(query.ideal[rank]) * (1 / std::log2(static_cast<double>(rank + 2)));
  return std::isinf(ideal) ? NAN : ideal > 0 ? gain / ideal : 0;
}

at::Tensor normalised_gains(const BestItems& self, const RankedQueries& queries) {
  const auto gain = self.has_exponential_gain
                        ? +[](const at::Tensor& relevance) { return at::pow(2, relevance).sub(1); }
                        : +[](const at::Tensor& relevance) { return relevance; };
  const at::Tensor discounts = queries.ranks.add(1).log2();
  const at::Tensor ideal =
      gain(std::get<0>(queries.all.topk(queries.ranks.size(0), 1))).div(discounts).cumsum(1);
  return queries.gains(gain)
      .div(discounts)
      .cumsum(1)
      .div(ideal)
      .masked_fill(ideal.eq(0), 0)
      .masked_fill(ideal.isinf(), NAN);
}

struct RankingKind {
  const char* type;
  std::optional<int64_t> top_k;
  bool averages_ties = false;
  double relevance_threshold = 0;
  std::vector<Option> more{};
};

Definition of_rankings(const char* name, const char* doc, const BestItems::Formula& formula,
                       const RankingKind& kind) {
  std::vector ties{"first", "last", "average"};
  std::vector conventions{"trec_eval", "sklearn"};
  if (!kind.averages_ties) ties.pop_back();
  if (formula.needs != Needs::kIdealOrder) conventions.pop_back();
  std::vector<Option> options{
      {"top_k", Option::Type::kIntegerForEach, !kind.top_k, detail::to_setting(kind.top_k),
       "One cut-off or several. With none, every item counts."},
      option::flag("ignore_zero_hits", true, "Otherwise a query with no relevant item scores 0."),
      option::number("relevance_threshold", kind.relevance_threshold,
                     "Less than this counts as 0.")};
  options.insert(options.end(), kind.more.begin(), kind.more.end());
  options.push_back(option::choice("ties", option::kUnset, ties,
                                   "Which of the items with equal scores ranks higher. Unset, the "
                                   "first, with a warning if it matters."));
  options.push_back(option::convention(conventions));
  const auto like = [](double threshold, const char* order) {
    return Settings{{"ignore_zero_hits", false},
                    {"relevance_threshold", threshold},
                    {"gain_function", std::string("linear_rank")},
                    {"ties", std::string(order)}};
  };
  Definition definition{
      .name = name,
      .doc = doc,
      .options = {kind.type, std::move(options)},
      .positional = "top_k",
      .conventions = {{"trec_eval", like(1, "last")}},
      .statistic = reads<BestItems>(formula),
      .readout = &BestItems::means,
      .listings = {{"_queries", "", Listing::Form::kSamples, &BestItems::each_query}},
      .value = kTensor,
      .better = kHigher,
      .sampling = sampled::kZeroToOne};
  if (conventions.size() > 1) definition.conventions.emplace_back("sklearn", like(0, "average"));
  return definition;
}

}  // namespace

Family family::retrieval() {
  Family all{.name = "retrieval", .example = "torch.randn(4, 20), torch.randint(2, (4, 20))"};

  all.add(of_rankings(
      "HitRate",
      "For each k, the share of queries that have a relevant item among their k highest scores.",
      kHit, {"HitRateOptions", 1}));

  all.add(
      of_rankings("NDCG",
                  "For each k, the mean of Σ gain / log₂(1 + rank) over a query's k highest "
                  "scores, over that of the best order.",
                  {normalised_gain, normalised_gains, Needs::kIdealOrder},
                  {.type = "NdcgOptions",
                   .top_k = 10,
                   .averages_ties = true,
                   .relevance_threshold = 1,
                   .more = {option::choice("gain_function", "exp_rank", {"exp_rank", "linear_rank"},
                                           "The gain is 2^y - 1, or y.")}}));

  all.add(of_rankings("MRR",
                      "For each k, the mean of 1 / the rank of a query's first relevant item, or "
                      "of 0 if that is beyond k.",
                      kReciprocalRank, {"MrrOptions", option::kUnset}));

  all.add(of_rankings(
      "RetrievalMAP",
      "For each k, the mean over queries of the average precision at their relevant items.",
      kAveragePrecision,
      {.type = "RetrievalMapOptions",
       .top_k = option::kUnset,
       .more = {option::choice(
           "divide_by", "relevant", {"relevant", "reachable", "retrieved"},
           "All the relevant items, at most k of them, or those among the best k.")}}));

  all.add(of_rankings(
      "RetrievalPrecision",
      "For each k, the mean over queries of the relevant items among the k highest scores, over k.",
      kPrecisionAtK, {"RetrievalOptions", 10, /*averages_ties=*/true}));

  all.add(of_rankings("RetrievalRecall",
                      "For each k, the mean over queries of the share of relevant items that are "
                      "among the k highest scores.",
                      kRecallAtK, {"RetrievalOptions", 10, /*averages_ties=*/true}));
  return all;
}

}  // namespace devmetrics::builtin
