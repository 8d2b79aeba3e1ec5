#include <ATen/ops/arange.h>
#include <ATen/ops/pow.h>
#include <ATen/ops/stack.h>

#include <cmath>

#include "metrics/retrieval/ranked_items.h"
#include "ops/sum.h"

namespace devmetrics::ops {
namespace {

/// The indices of each row's k highest, best first. topk alone leaves the order of ties open, so
/// those go by `precedence`, which is from 1 to the width.
at::Tensor best_indices(const at::Tensor& scores, const at::Tensor& is_at_cut,
                        const at::Tensor& cut, const at::Tensor& precedence, int64_t k) {
  const at::Tensor claims =
      precedence.add(scores.gt(cut), scores.size(1)).mul(is_at_cut.bitwise_or(scores.gt(cut)));
  const at::Tensor chosen = std::get<1>(claims.topk(k, 1));
  return chosen.gather(1,
                       scores.gather(1, chosen).argsort(/*stable=*/true, 1, /*descending=*/true));
}

}  // namespace

RankedQueries::RankedQueries(const RankingSpec& spec, const at::Tensor& y_pred, const at::Tensor& y,
                             const at::Tensor& mask)
    : averages_(spec.ties == Ties::kAverage) {
  const int64_t width = y.size(1);
  const int64_t k = std::min(spec.depth, width);
  at::Tensor scores = y_pred.is_floating_point() ? y_pred : y_pred.to(at::kLong);
  all = y.to(widest_float(y.device()));
  all = all.where(
      mask.defined() ? all.ge(spec.least_relevant).bitwise_and(mask) : all.ge(spec.least_relevant),
      0);
  ranks = at::arange(1, k + 1, all.options());
  const at::TensorOptions of_indices = y.options().dtype(at::kLong);
  const at::Tensor precedence = spec.ties == Ties::kLast ? at::arange(1, width + 1, of_indices)
                                                         : at::arange(width, 0, -1, of_indices);
  if (mask.defined()) {
    items = mask.sum(1);
    scores = scores.masked_fill(
        mask.eq(0), scores.is_floating_point() ? at::Scalar(-HUGE_VAL) : at::Scalar(INT64_MIN));
  } else {
    items = ranks.new_full({1}, width);
  }
  const at::Tensor cut = std::get<0>(scores.topk(k, 1)).slice(1, k - 1);
  is_at_cut_ = mask.defined() ? scores.eq(cut).bitwise_and(mask) : scores.eq(cut);
  const at::Tensor best = best_indices(scores, is_at_cut_, cut, precedence, k);
  best_scores_ = scores.gather(1, best);
  ranked = all.gather(1, best);
}

at::Tensor RankedQueries::gains(at::Tensor (*gain)(const at::Tensor&)) const {
  at::Tensor own = gain(ranked);
  if (!averages_) return own;
  const at::Tensor runs = best_scores_.ne(best_scores_.roll(1, 1)).cumsum(1);
  const auto total_of_run = [&](const at::Tensor& each) {
    return own.new_zeros({own.size(0), own.size(1) + 1})
        .scatter_add_(1, runs, each)
        .gather(1, runs);
  };
  // The last run may go on beyond the best items.
  const at::Tensor of_last = gain(all).mul(is_at_cut_).sum(1, true).div(is_at_cut_.sum(1, true));
  return total_of_run(own)
      .div(total_of_run(own.new_ones(own.sizes())))
      .where(best_scores_.ne(best_scores_.slice(1, -1)), of_last)
      .where(ranks.le(items.unsqueeze(1)), 0);
}

at::Tensor RankedQueries::normalised_gains(bool is_exponential) const {
  const auto gain = is_exponential
                        ? +[](const at::Tensor& relevance) { return at::pow(2, relevance).sub(1); }
                        : +[](const at::Tensor& relevance) { return relevance; };
  const at::Tensor discounts = ranks.add(1).log2();
  const at::Tensor ideal = gain(std::get<0>(all.topk(ranks.size(0), 1))).div(discounts).cumsum(1);
  return gains(gain)
      .div(discounts)
      .cumsum(1)
      .div(ideal)
      .masked_fill(ideal.eq(0), 0)
      .masked_fill(ideal.isinf(), NAN);
}

at::Tensor RankedQueries::at_every_cut_off(const kernels::RankingScoring& scoring) const {
  using enum kernels::RankingFormula;
  using enum kernels::PrecisionDivisor;
  if (scoring.needs_gains()) return normalised_gains(scoring.has_exponential_gain);
  const at::Tensor hits = gains([](const at::Tensor& relevance) { return relevance.sign(); });
  at::Tensor so_far = hits.cumsum(1);
  if (scoring.formula == kPrecision) return so_far;
  if (scoring.formula == kHit) return so_far.clamp_max(1);
  if (scoring.formula == kReciprocalRank) return hits.mul(so_far.eq(1)).div(ranks).cumsum(1);
  const at::Tensor relevant = all.sign().sum(1, /*keepdim=*/true);
  if (scoring.formula == kRecall) return so_far.div(relevant);
  return so_far.mul(hits).div(ranks).cumsum(1).div(
      scoring.divisor == kRetrieved  ? so_far.clamp_min(1)
      : scoring.divisor == kRelevant ? relevant
                                     : relevant.minimum(ranks));
}

at::Tensor RankedQueries::scores(const kernels::RankingScoring& scoring,
                                 at::IntArrayRef cut_offs) const {
  const at::Tensor at_each = at_every_cut_off(scoring);
  std::vector<at::Tensor> columns;
  columns.reserve(cut_offs.size());
  for (const int64_t k : cut_offs) {
    const at::Tensor column = at_each.select(1, std::min(k, at_each.size(1)) - 1);
    columns.push_back(scoring.formula != kernels::RankingFormula::kPrecision ? column
                      : k == kNoCutOff                                       ? column.div(items)
                                                                             : column.div(k));
  }
  return at::stack(columns, 1);
}

at::Tensor RankedQueries::has_telling_tie() const {
  const auto changes = [](const at::Tensor& each) {
    return each.slice(1, 1).ne(each.slice(1, 0, -1));
  };
  const at::Tensor within = changes(ranked).gt(changes(best_scores_));
  const at::Tensor at_cut = all.ne(ranked.slice(1, -1)).bitwise_and(is_at_cut_);
  return within.any().bitwise_or(at_cut.any());
}

}  // namespace devmetrics::ops
