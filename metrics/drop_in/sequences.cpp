// Scores of ranked items and of texts, by torchmetrics' conventions.
#include <ATen/ops/zeros.h>

#include <cmath>
#include <numeric>

#include "devmetrics/drop_in.h"
#include "kernels/cpu/threads.h"
#include "metrics/retrieval/ranked_items.h"
#include "metrics/text/levenshtein.h"
#include "metrics/text/ngrams.h"
#include "metrics/text/subsequences.h"
#include "metrics/text/tokenizers.h"
#include "ops/views.h"

namespace devmetrics::detail::drop_in {
namespace {

double normalized_gain(const ops::RankedQuery& query, int64_t depth) {
  const auto discount = [](int64_t rank) { return 1 / std::log2(static_cast<double>(rank + 2)); };
  double gain = 0;
  double shared = 0;  // by the items of a tie
  int64_t tie = -1;
  for (const ops::RankedQuery::Hit& hit : query.hits) {
    if (std::exchange(tie, hit.first) != hit.first) {
      shared = 0;
      for (int64_t rank = hit.first; rank < std::min(hit.end, depth); ++rank)
        shared += discount(rank) / static_cast<double>(hit.end - hit.first);
    }
    gain += hit.relevance * shared;
  }
  double ideal = 0;
  for (int64_t rank = 0; rank < std::ssize(query.ideal); ++rank)
    ideal += query.ideal[rank] * discount(rank);
  return gain / ideal;
}

/// `ranks` are those of the relevant items within the cut-off.
double query_score(std::string_view score, std::span<const int64_t> ranks) {
  const auto found = static_cast<double>(ranks.size());
  if (ranks.empty() || score.ends_with("found")) return found;
  if (score == "reciprocal_rank") return 1 / static_cast<double>(ranks.front() + 1);
  double total = 0;
  for (double seen = 0; const int64_t rank : ranks) total += ++seen / static_cast<double>(rank + 1);
  return total / found;
}

}  // namespace

at::Tensor query_scores(const at::Tensor& indexes, const at::Tensor& preds,
                        const at::Tensor& target, const std::string& score,
                        std::optional<int64_t> top_k) {
  const auto ids = indexes.accessor<int64_t, 1>();
  const auto values = preds.accessor<float, 1>();
  std::vector<int64_t> starts;
  for (int64_t i = 0; i < ids.size(0); ++i) {
    if (i == 0 || ids[i] != ids[i - 1]) starts.push_back(i);
  }
  const int64_t queries = std::ssize(starts);
  starts.push_back(ids.size(0));
  const bool is_gain = score == "ndcg";
  const bool lists_hits = score == "hits";
  // For these, torchmetrics never counts an item as retrieved unless its score is positive.
  const bool needs_positive =
      score == "average_precision" || score == "reciprocal_rank" || score == "positive_found";
  const int64_t depth = top_k.value_or(ops::kNoCutOff);
  const int64_t width = 2 + (lists_hits ? depth : 1);
  at::Tensor table = at::zeros({queries, width}, at::kDouble);
  auto* const cells = table.mutable_data_ptr<double>();
  const auto from = [](const at::Tensor& items, int64_t first) {
    kernels::View view = ops::view_of(items);
    view.strides[kernels::kViewRank - 1] = items.stride(0);
    view.data =
        static_cast<const char*>(view.data) + (first * items.stride(0) * items.element_size());
    return view;
  };
  const int64_t grain = 1 + (16384 * queries / ids.size(0));
  kernels::cpu::on_threads(queries, grain, [&](int64_t begin, int64_t end) {
    ops::RankedQuery query;
    std::vector<int64_t> ranks;
    for (int64_t i = begin; i < end; ++i) {
      const int64_t items = starts[i + 1] - starts[i];
      const int64_t reach = std::min(depth, items);
      query.rank({.least_relevant = std::numeric_limits<double>::min(),
                  .ties = is_gain ? ops::Ties::kAverage : ops::Ties::kFirst,
                  .depth = reach,
                  .ideal_depth = is_gain ? reach : 0,
                  .needs_only_first = score == "reciprocal_rank"},
                 from(preds, starts[i]), from(target, starts[i]), {}, 0, items);
      int64_t cut_off = score == "relevant_found" ? query.relevant : reach;
      if (needs_positive) {
        int64_t positive = 0;
        for (int64_t j = starts[i]; j < starts[i + 1]; ++j) positive += values[j] > 0 ? 1 : 0;
        cut_off = std::min(cut_off, positive);
      }
      ranks.clear();
      for (const ops::RankedQuery::Hit& hit : query.hits) {
        if (hit.first < cut_off) ranks.push_back(hit.first);
      }
      double* const row = cells + (i * width);
      row[0] = static_cast<double>(items);
      row[1] = static_cast<double>(query.relevant);
      if (lists_hits) {
        for (const int64_t rank : ranks) row[2 + rank] = 1;
      } else {
        row[2] = is_gain ? normalized_gain(query, reach) : query_score(score, ranks);
      }
    }
  });
  return table;
}

at::Tensor text_overlaps(const std::vector<std::u32string>& candidates,
                         const std::vector<std::u32string>& references,
                         const std::vector<std::string>& measures, bool of_words) {
  const int64_t pairs = std::ssize(candidates);
  at::Tensor table = at::zeros({pairs, std::ssize(measures), 3}, at::kDouble);
  auto* const cells = table.mutable_data_ptr<double>();
  kernels::cpu::on_threads(pairs, 64, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      const Texts::Sample given{candidates[i], {references.at(i)}};
      const Texts::Sample sample = of_words ? ops::in_words(given) : given;
      const std::u32string& reference = sample.references.front();
      std::optional<ops::Ngrams> ngrams;
      for (double* out = cells + (3 * i * measures.size()); const std::string& measure : measures) {
        std::array<int64_t, 3> found{0, std::ssize(sample.candidate), std::ssize(reference)};
        if (measure == "edits") {
          found[0] = ops::edit_distance(sample.candidate, reference);
        } else if (measure == "L") {
          found[0] = ops::common_subsequence(sample.candidate, reference);
        } else if (measure == "Lsum") {
          found[0] = ops::matches_by_sentence(given.candidate, given.references.front());
        } else {
          if (!ngrams) ngrams.emplace(sample);
          ngrams->lengthen_to(std::stoi(measure));
          found = {ngrams->matches(0, 1), ngrams->in_candidate(), ngrams->in_reference(0)};
        }
        out = std::ranges::copy(found, out).out;
      }
    }
  });
  return table;
}

}  // namespace devmetrics::detail::drop_in
