#include "metrics/retrieval/best_items.h"

namespace devmetrics::builtin {
namespace {

using kernels::RankingFormula;

struct RankingKind {
  const char* type;
  std::optional<int64_t> top_k;
  bool averages_ties = false;
  double relevance_threshold = 0;
  std::vector<Option> more{};
};

Definition of_rankings(const char* name, const char* doc, RankingFormula formula,
                       const RankingKind& kind) {
  std::vector ties{"first", "last", "average"};
  std::vector conventions{"trec_eval", "sklearn"};
  if (!kind.averages_ties) ties.pop_back();
  if (formula != RankingFormula::kNormalisedGain) conventions.pop_back();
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
      RankingFormula::kHit, {"HitRateOptions", 1}));

  all.add(
      of_rankings("NDCG",
                  "For each k, the mean of Σ gain / log₂(1 + rank) over a query's k highest "
                  "scores, over that of the best order.",
                  RankingFormula::kNormalisedGain,
                  {.type = "NdcgOptions",
                   .top_k = 10,
                   .averages_ties = true,
                   .relevance_threshold = 1,
                   .more = {option::choice("gain_function", "exp_rank", {"exp_rank", "linear_rank"},
                                           "The gain is 2^y - 1, or y.")}}));

  all.add(of_rankings("MRR",
                      "For each k, the mean of 1 / the rank of a query's first relevant item, or "
                      "of 0 if that is beyond k.",
                      RankingFormula::kReciprocalRank, {"MrrOptions", option::kUnset}));

  all.add(of_rankings(
      "RetrievalMAP",
      "For each k, the mean over queries of the average precision at their relevant items.",
      RankingFormula::kAveragePrecision,
      {.type = "RetrievalMapOptions",
       .top_k = option::kUnset,
       .more = {option::choice(
           "divide_by", "relevant", {"relevant", "reachable", "retrieved"},
           "All the relevant items, at most k of them, or those among the best k.")}}));

  all.add(of_rankings(
      "RetrievalPrecision",
      "For each k, the mean over queries of the relevant items among the k highest scores, over k.",
      RankingFormula::kPrecision, {"RetrievalOptions", 10, /*averages_ties=*/true}));

  all.add(of_rankings("RetrievalRecall",
                      "For each k, the mean over queries of the share of relevant items that are "
                      "among the k highest scores.",
                      RankingFormula::kRecall, {"RetrievalOptions", 10, /*averages_ties=*/true}));
  return all;
}

}  // namespace devmetrics::builtin
