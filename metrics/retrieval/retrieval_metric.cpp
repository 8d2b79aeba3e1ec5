#include <ATen/ops/arange.h>
#include <ATen/ops/stack.h>
#include <algorithm>

#include "devmetrics/metrics/retrieval.h"
#include "ops/pairwise.h"

namespace devmetrics::metrics::detail {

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

RetrievalMetric::RetrievalMetric(std::string name, Settings settings, const Placement& placement,
                                 std::vector<int64_t> top_k, bool ignore_zero_hits)
    : NumericMetric(std::move(name), std::move(settings), placement,
                    "a relevance so large that its gain overflows"),
      top_k_(std::move(top_k)),
      ignore_zero_hits_(ignore_zero_hits),
      totals_(declare(StateSpec::sum("totals", std::vector<int64_t>{std::ssize(top_k_)}))) {
  accept_pieces();
  TORCH_CHECK_VALUE(!top_k_.empty() && std::ranges::min(top_k_) > 0, this->name(),
                    ": top_k must be one or more positive integers, but is ",
                    at::IntArrayRef(top_k_));
}

void RetrievalMetric::check(const Batch& batch) const {
  ops::check_numeric_pair(name(), batch.y_pred, batch.y);
  TORCH_CHECK_VALUE(batch.y_pred.dim() == 2 && batch.y.dim() == 2, name(), ": y_pred has shape ",
                    batch.y_pred.sizes(), " and y has shape ", batch.y.sizes(),
                    "; give both as (queries, items)");
}

void RetrievalMetric::accumulate(const Batch& batch, State& state) const {
  // A score of -inf is the usual way to rule an item out.
  const at::Tensor scores = batch.y_pred.is_floating_point() ? batch.y_pred : widened(batch.y_pred);
  screen_inputs({scores.amax(1).clamp(-1, 1), batch.y}, state);
  const at::Tensor relevance = widened(batch.y);
  const int64_t most = std::min(std::ranges::max(top_k_), scores.size(1));
  const at::Tensor at_each =
      score(relevance.gather(1, best_indices(scores, most)), relevance).sum(0);
  std::vector<at::Tensor> totals;
  totals.reserve(top_k_.size());
  for (const int64_t k : top_k_) totals.push_back(at_each[std::min(k, most) - 1]);
  state.screen(fault_slot(), at_each.isfinite().eq(0));
  state.add(totals_, at::stack(totals));
  ignore_zero_hits_ ? state[State::kSamples].add_(is_relevant(relevance).any(1).sum())
                    : state[State::kSamples].add_(scores.size(0));
}

at::Tensor RetrievalMetric::finish(const State& state) const {
  return state.sum(totals_).div(state[State::kSamples]);
}

}  // namespace devmetrics::metrics::detail
