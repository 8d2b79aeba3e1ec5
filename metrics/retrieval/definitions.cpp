#include <ATen/ops/pow.h>

#include <ATen/ops/arange.h>

#include "metrics/retrieval/best_items.h"

namespace devmetrics::builtin {
namespace {

at::Tensor has_hit(const BestItems& self, const at::Tensor& ranked, const at::Tensor& /*all*/) {
  return self.is_relevant(ranked).cumsum(1, ranked.scalar_type()).clamp_max(1);
}

at::Tensor normalised_gain(const BestItems& self, const at::Tensor& ranked, const at::Tensor& all) {
  const bool is_exponential = self.option<std::string>("gain_function") == "exp_rank";
  const at::Tensor discounts = at::arange(2, ranked.size(1) + 2, ranked.options()).log2();
  const auto gain_so_far = [&](const at::Tensor& relevance) {
    const at::Tensor gains = is_exponential ? at::pow(2, relevance).sub(1) : relevance;
    return gains.masked_fill(self.is_relevant(relevance).eq(0), 0).div(discounts).cumsum(1);
  };
  const at::Tensor ideal = gain_so_far(std::get<0>(all.topk(ranked.size(1), 1)));
  return gain_so_far(ranked).div(ideal).masked_fill(ideal.eq(0), 0).masked_fill(ideal.isinf(), NAN);
}

Option cut_offs(int64_t fallback) {
  return {"top_k", Option::Type::kIntegerForEach, false, fallback, "One cut-off or several."};
}

}  // namespace

Family family::retrieval() {
  Family all{.name = "retrieval", .example = "torch.randn(4, 20), torch.randint(2, (4, 20))"};
  const Option ignore_zero_hits =
      option::flag("ignore_zero_hits", true, "Otherwise a query with no relevant item scores 0.");

  all.add({.name = "HitRate",
           .doc = "For each k, the share of queries that have an item with y > 0 among their k "
                  "highest scores.",
           .options = {"HitRateOptions", {cut_offs(1), ignore_zero_hits}},
           .positional = "top_k",
           .statistic = reads<BestItems>(has_hit),
           .readout = &BestItems::means,
           .value = kTensor,
           .better = kHigher,
           .sampling = sampled::kZeroToOne});

  all.add({.name = "NDCG",
           .doc = "For each k, the mean of Σ gain / log₂(1 + rank) over a query's k highest "
                  "scores, over that of the best order.",
           .options = {"NdcgOptions",
                       {cut_offs(10), ignore_zero_hits,
                        option::number("relevance_threshold", 1, "Less than this counts as 0."),
                        option::choice("gain_function", "exp_rank", {"exp_rank", "linear_rank"},
                                       "The gain is 2^y - 1, or y.")}},
           .positional = "top_k",
           .statistic = reads<BestItems>(normalised_gain),
           .readout = &BestItems::means,
           .value = kTensor,
           .better = kHigher,
           .sampling = sampled::kZeroToOne});
  return all;
}

}  // namespace devmetrics::builtin
