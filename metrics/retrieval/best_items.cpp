#include "metrics/retrieval/best_items.h"

#include <ATen/ops/arange.h>
#include <ATen/ops/stack.h>

#include <algorithm>

namespace devmetrics::builtin {
namespace {

/// The indices of each row's k highest, best first. topk alone leaves the order of ties open.
at::Tensor best_indices(const at::Tensor& scores, int64_t k) {
  const at::Tensor cut = std::get<0>(scores.topk(k, 1)).slice(1, k - 1);
  const at::Tensor earliness = at::arange(scores.size(1), 0, -1, scores.options().dtype(at::kLong));
  const at::Tensor claims =
      earliness.mul(scores.eq(cut)).masked_fill_(scores.gt(cut), scores.size(1) + 1);
  const at::Tensor chosen = std::get<0>(std::get<1>(claims.topk(k, 1)).sort(1));
  return chosen.gather(1,
                       scores.gather(1, chosen).argsort(/*stable=*/true, 1, /*descending=*/true));
}

}  // namespace

BestItems::BestItems(Setup& setup, Score score)
    : Fanned(setup, "a relevance so large that its gain overflows"),
      score_(score),
      top_k_(option<std::vector<int64_t>>("top_k")),
      least_relevant_(find_option<double>("relevance_threshold").value_or(0)) {
  TORCH_CHECK_VALUE(!top_k_.empty() && std::ranges::min(top_k_) > 0, name(),
                    ": top_k must be one or more positive integers, but is ",
                    at::IntArrayRef(top_k_));
  TORCH_CHECK_VALUE(least_relevant_ >= 0, name(),
                    ": relevance_threshold must be 0 or more, but is ", least_relevant_);
  totals_ = setup.declare(StateSpec::sum("totals", std::vector<int64_t>{std::ssize(top_k_)}));
  setup.traits().pieces = true;
  accept_weights(setup);
  share_as("best items");
}

void BestItems::check(const Batch& batch) const {
  Numeric::check(batch);
  TORCH_CHECK_VALUE(batch.y_pred.dim() == 2 && batch.y.dim() == 2, name(), ": y_pred has shape ",
                    batch.y_pred.sizes(), " and y has shape ", batch.y.sizes(),
                    "; give both as (queries, items)");
}

at::Tensor BestItems::is_relevant(const at::Tensor& relevance) const {
  return least_relevant_ > 0 ? relevance.ge(least_relevant_) : relevance.gt(0);
}

void BestItems::read_for_all(const Batch& given, std::span<Delta> deltas) const {
  const Weights weights = weights_of(given, deltas);
  const Batch batch{weights.cleaned(given.y_pred), weights.cleaned(given.y)};
  const at::Tensor scores =
      batch.y_pred.is_floating_point() ? batch.y_pred : batch.y_pred.to(at::kLong);
  // A score of -inf is the usual way to rule an item out.
  screen_inputs({scores.amax(1).clamp(-1, 1), batch.y}, deltas);
  if (scores.is_xla())  // its maximum passes over NaN
    Delta::screen_all(deltas, kBadValues, scores.ne(scores));
  int64_t most = 0;
  for (const Delta& delta : deltas)
    most = std::max(most, std::ranges::max(delta.statistic<BestItems>().top_k_));
  const at::Tensor relevance = widened(batch.y);
  const at::Tensor ranked =
      relevance.gather(1, best_indices(scores, std::min(most, scores.size(1))));
  for (Delta& delta : deltas) delta.statistic<BestItems>().add(ranked, relevance, weights, delta);
}

void BestItems::add(const at::Tensor& ranked, const at::Tensor& all, const Weights& weights,
                    Delta& delta) const {
  const at::Tensor scores =
      weights.applied(score_(*this, ranked.slice(1, 0, std::ranges::max(top_k_)), all));
  const bool has_parts = delta.partition() != nullptr;
  const at::Tensor at_each = has_parts ? scores : scores.sum(0);
  std::vector<at::Tensor> totals;
  totals.reserve(top_k_.size());
  for (const int64_t k : top_k_)
    totals.push_back(at_each.select(-1, std::min(k, at_each.size(-1)) - 1));
  delta.screen(kBadValues, is_not_finite(at_each));
  has_parts ? delta.add_each(totals_, at::stack(totals, 1)) : delta.add(totals_, at::stack(totals));
  // A query that is left out has no relevant item any more.
  const at::Tensor kept = is_on("ignore_zero_hits") ? is_relevant(all).any(1) : weights.kept;
  kept.defined() ? count(kept, weights.values, delta) : delta.count(State::kSamples, all.size(0));
}

}  // namespace devmetrics::builtin
