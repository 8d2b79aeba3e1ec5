#include "metrics/common/cases.h"

#include <ATen/ops/tensor.h>

#include <unordered_map>

#include "core/kept_samples.h"

namespace devmetrics::builtin {
namespace {

/// Each sample's weight for each of its scores, and 0 where that is undefined.
at::Tensor weight_of_each_score(const at::Tensor& scores, const at::Tensor& weights) {
  return detail::spread_over(weights, scores.sizes()).masked_fill(scores.isnan(), 0);
}

/// A score with no weight adds nothing, even if it is infinite.
at::Tensor weighted_scores(const at::Tensor& scores, const at::Tensor& weights) {
  return scores.masked_fill(weights.eq(0), 0).mul(weights);
}

}  // namespace

Cases::Cases(Setup& setup, const Statistic& owner)
    : owner_(owner), keeps_each_(owner.is_on("per_sample")) {
  if (!keeps_each_) {
    scores_ = setup.declare(StateSpec::sum("total", StateSpec::kFromFirstBatch));
    weights_ = setup.declare(StateSpec::sum("defined", StateSpec::kFromFirstBatch));
    return;
  }
  scores_ = setup.declare(StateSpec::list("scores", at::kDouble, StateSpec::kFromFirstBatch));
  weights_ = setup.declare(StateSpec::list("case_weights", at::kDouble));
  ids_ = setup.declare(StateSpec::list("ids", at::kLong));
  setup.traits().ids = setup.traits().finishes_on_host = true;
}

void Cases::add(const at::Tensor& scores, const at::Tensor& ids, const Weights& weights,
                Delta& delta) const {
  const int64_t count = scores.size(0);
  const at::Tensor each = weights ? weights.numbers().type_as(scores) : scores.new_ones({count});
  weights ? delta.add_each(State::kSamples, weights.kept) : delta.count(State::kSamples, count);
  if (keeps_each_) {
    delta.append(scores_, scores, weights.kept);
    delta.append(weights_, each, weights.kept);
    delta.append(ids_,
                 ids.defined() ? owner_.arbiter().to(ids, delta.device()).to(at::kLong)
                               : scores.new_full({count}, detail::kNoId, at::kLong),
                 weights.kept);
    return;
  }
  const at::Tensor defined = weight_of_each_score(scores, each);
  delta.add_each(scores_, weighted_scores(scores, defined));
  delta.add_each(weights_, defined);
}

SumsWriter::Columns Cases::columns_for(int64_t total, Delta& delta) const {
  delta.shape(scores_, {});
  delta.shape(weights_, {});
  return {{scores_, total, SumsWriter::Kind::kReal},
          {weights_, total + 1, SumsWriter::Kind::kReal}};
}

at::Tensor Cases::counted_rows(const State& state) const {
  const at::Tensor& scores = state[scores_];
  TORCH_CHECK_VALUE(scores.defined() && state[ids_].size(0) == scores.size(0) &&
                        state[weights_].size(0) == scores.size(0),
                    owner_.name(), ": the loaded state is damaged");
  const auto ids = state[ids_].accessor<int64_t, 1>();
  const auto weights = state[weights_].accessor<double, 1>();
  std::vector<int64_t> rows;
  std::vector<int64_t> repeats;
  std::vector<int64_t> originals;
  std::unordered_map<int64_t, int64_t> first_rows;
  for (int64_t row = 0; row < ids.size(0); ++row) {
    if (weights[row] == 0) continue;
    const int64_t first =
        ids[row] == detail::kNoId ? row : first_rows.try_emplace(ids[row], row).first->second;
    (first == row ? rows : repeats).push_back(row);
    if (first != row) originals.push_back(first);
  }
  const auto scores_at = [&](const std::vector<int64_t>& some) {
    return scores.index_select(0, at::tensor(some, at::kLong));
  };
  if (!repeats.empty() &&
      !scores_at(repeats).allclose(scores_at(originals), detail::kSameScore, 0, /*equal_nan=*/true))
    owner_.warn_once(detail::kIdsClash);
  return at::tensor(rows, at::kLong);
}

at::Tensor Cases::means(const State& state) const {
  if (!keeps_each_) return state.sum(scores_).div(state.sum(weights_));
  const at::Tensor rows = counted_rows(state);
  const at::Tensor scores = state[scores_].index_select(0, rows);
  const at::Tensor defined = weight_of_each_score(scores, state[weights_].index_select(0, rows));
  return weighted_scores(scores, defined).sum(0).div(defined.sum(0));
}

Samples Cases::samples(const State& state) const {
  TORCH_CHECK_VALUE(keeps_each_, owner_.name(), detail::kNoScoresKept);
  const at::Tensor rows = counted_rows(state);
  const at::Tensor ids = state[ids_].index_select(0, rows);
  return {ids.where(ids.ne(detail::kNoId), rows), state[scores_].index_select(0, rows)};
}

at::Tensor means_of_defined(const at::Tensor& values, const at::Tensor& weights) {
  const at::Tensor used = (weights.defined() ? weights : values.new_ones(values.sizes()))
                              .masked_fill(values.isnan(), 0);
  return weighted_scores(values, used).sum(-1).div(used.sum(-1));
}

}  // namespace devmetrics::builtin
