#include <ATen/ops/arange.h>

#include "devmetrics/metrics/retrieval.h"
#include "ops/option_checks.h"

namespace devmetrics::metrics {

NDCG::NDCG(const Options& options)
    : MetricOf("NDCG", options, options.top_k.values, options.ignore_zero_hits) {
  ops::index_named(name(), "gain_function", options.gain_function,
                   std::array{"exp_rank", "linear_rank"});
  TORCH_CHECK_VALUE(options.relevance_threshold >= 0, name(),
                    ": relevance_threshold must be 0 or more, but is ",
                    options.relevance_threshold);
}

at::Tensor NDCG::is_relevant(const at::Tensor& relevance) const {
  return relevance.ge(options().relevance_threshold).bitwise_and(relevance.gt(0));
}

at::Tensor NDCG::score(const at::Tensor& ranked, const at::Tensor& all) const {
  const at::Tensor discounts = at::arange(2, ranked.size(1) + 2, ranked.options()).log2();
  const auto gain_so_far = [&](const at::Tensor& relevance) {
    const at::Tensor gains =
        options().gain_function == "exp_rank" ? relevance.exp2().sub(1) : relevance;
    return gains.masked_fill(is_relevant(relevance).eq(0), 0).div(discounts).cumsum(1);
  };
  const at::Tensor ideal = gain_so_far(std::get<0>(all.topk(ranked.size(1), 1)));
  return gain_so_far(ranked).div(ideal).masked_fill(ideal.eq(0), 0).masked_fill(ideal.isinf(), NAN);
}

}  // namespace devmetrics::metrics
