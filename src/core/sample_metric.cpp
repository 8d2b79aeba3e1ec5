#include "devmetrics/sample_metric.h"

#include <ATen/ops/arange.h>
#include <ATen/ops/zeros_like.h>

#include <algorithm>

#include "core/kept_samples.h"

namespace devmetrics {
namespace {

using detail::kNoId;

enum Column : uint8_t { kScore, kTotal, kWeight, kColumns };

}  // namespace

SampleMetric::SampleMetric(std::string name, Settings settings, const Placement& placement,
                           Better better)
    : Metric(std::move(name), std::move(settings), placement),
      better_(better),
      total_(declare(StateSpec::sum("total"))),
      weight_(declare(StateSpec::sum("weight"))) {
  if (std::ranges::count(this->settings(), Settings::value_type("per_sample", true)) == 0) return;
  kept_ = {
      .ids = declare(StateSpec::list("ids", at::kLong)),
      .records = declare(StateSpec::list("records", at::kDouble, std::vector<int64_t>{kColumns})),
      .ids_clash = declare(StateSpec::warning("ids_clash", detail::kIdsClash))};
  accept_ids();
}

at::Tensor SampleMetric::new_records(const Batch& batch, State& state) const {
  if (!kept_) return {};
  const at::Tensor ids = state.extend(kept_->ids, batch.y.size(0));
  batch.ids.defined() ? ids.copy_(batch.ids) : ids.fill_(kNoId);
  return state.extend(kept_->records, batch.y.size(0));
}

at::Tensor SampleMetric::finish(const State& state) const {
  return state.sum(total_).div(state.sum(weight_));
}

// Gives repeats a weight of 0 and adds the records up again, with no op that reads back.
void SampleMetric::settle(State& state) const {
  if (!kept_ || state[kept_->ids].size(0) < 2) return;
  const at::Tensor& records = state[kept_->records];
  const at::Tensor left_out = records.select(1, kWeight).eq(0);
  const auto [ids, order] =
      state[kept_->ids].masked_fill(left_out, kNoId).sort(/*stable=*/true, 0, false);
  const at::Tensor later_ids = ids.slice(0, 1);
  const at::Tensor repeats = later_ids.eq(ids.slice(0, 0, -1)).bitwise_and(later_ids.ne(kNoId));

  const at::Tensor scores = records.select(1, kScore).gather(0, order);
  const at::Tensor agree =
      scores.slice(0, 1).isclose(scores.slice(0, 0, -1), detail::kSameScore, 0);
  state.add(kept_->ids_clash, repeats.masked_fill(agree, false).any());

  const at::Tensor dropped = at::zeros_like(left_out).scatter(0, order.slice(0, 1), repeats);
  records.slice(1, kTotal).masked_fill_(dropped.unsqueeze(1), 0);
  for (const auto& [slot, column] : {std::pair(total_, kTotal), {weight_, kWeight}}) {
    state[slot].zero_();
    state.add(slot, records.select(1, column).sum());
  }
}

Samples SampleMetric::samples(const Ranks& ranks) const {
  TORCH_CHECK_VALUE(kept_, name(), detail::kNoScoresKept);
  const State state = checked_state(ranks);
  const at::Tensor& records = state[kept_->records];
  const at::Tensor& ids = state[kept_->ids];
  const at::Tensor counted = records.select(1, kWeight).ne(0);
  return {.ids = ids.where(ids.ne(kNoId), at::arange(ids.size(0))).masked_select(counted),
          .scores = records.select(1, kScore).masked_select(counted)};
}

Samples SampleMetric::worst(int64_t k, const Ranks& ranks) const {
  TORCH_CHECK_VALUE(k >= 0, name(), ": k must not be negative, but is ", k);
  const Samples all = samples(ranks);
  const at::Tensor order =
      all.scores.argsort(/*stable=*/true, 0, /*descending=*/better_ == Better::kLower)
          .slice(0, 0, k);
  return {all.ids.gather(0, order), all.scores.gather(0, order)};
}

}  // namespace devmetrics
