#include "metrics/curves/scores.h"

#include <ATen/ops/arange.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/from_blob.h>

#include "metrics/common/numeric.h"
#include "ops/memory.h"

namespace devmetrics::builtin {
namespace {

/// Of each row. Unlike torch's, it tells apart probabilities that round to 1.
at::Tensor fine_log_softmax(const at::Tensor& logits) {
  const auto [highest, leader] = logits.max(1, /*keepdim=*/true);
  const at::Tensor gaps = logits.sub(highest);
  return gaps.sub(gaps.exp().scatter_(1, leader, 0).sum(1, /*keepdim=*/true).log1p_());
}

}  // namespace

Scores::Scores(Setup& setup)
    : Labelled(setup, Needs::kScores),
      bins_(find_option<int64_t>("bins")),
      range_(find_option<std::vector<double>>("score_range").value_or(std::vector{0.0, 1.0})),
      takes_logits_(is_on("logits")) {
  TORCH_CHECK_VALUE(
      range_.size() == 2 && range_[0] < range_[1] && std::isfinite(range_[1] - range_[0]), name(),
      ": score_range must be a finite (lowest, highest), but is ", at::ArrayRef<double>(range_));
  TORCH_CHECK_VALUE(!bins_ || (*bins_ >= 2 && *bins_ <= 1 << 24), name(),
                    ": bins must be from 2 to 2^24, but is ", *bins_);
  setup.traits().finishes_on_host = true;
  setup.traits().pieces = true;
  share_as("scores", spec().ignore_index, spec().is_multilabel, bins_, range_, takes_logits_,
           has_classes_last());
  const auto list = [&](const char* slot, at::ScalarType dtype) {
    return setup.declare(StateSpec::list(slot, dtype, StateSpec::kFromFirstBatch));
  };
  accept_weights(setup, /*keeps_total=*/false);
  if (bins_) {
    weighted_counts_ = setup.declare(as_optional(StateSpec::sum("weighted_counts")));
    counts_ = setup.declare(StateSpec::count("counts", StateSpec::kFromFirstBatch));
    return;
  }
  scores_ = list("scores", at::kDouble);
  labels_ = list("labels", at::kInt);
  wide_scores_ = list("wide_scores", at::kDouble);
  wide_labels_ = list("wide_labels", at::kInt);
  weighted_scores_ = list("weighted_scores", at::kDouble);
  weighted_labels_ = list("weighted_labels", at::kInt);
  weights_ = list("weights", at::kDouble);
}

at::Tensor Scores::against_the_rest(const at::Tensor& rows, int64_t first, int64_t count,
                                    bool is_multiclass) const {
  if (!is_multiclass) return rows.narrow(1, first, count).to(at::kChar);
  const at::Tensor classes = at::arange(first, first + count, rows.options());
  const at::Tensor is_class = rows.eq(classes).to(at::kChar).masked_fill(rows.lt(0), -1);
  const std::optional<int64_t> ignored = spec().ignore_index;
  return ignored ? is_class.masked_fill(classes.to(at::kLong).eq(*ignored), -1) : is_class;
}

/// Whatever stood at an ignored position is gone, and logits are on a scale that all rows share.
at::Tensor Scores::comparable_scores(const at::Tensor& rows, const at::Tensor& labels,
                                     bool is_multiclass, bool has_ignored) const {
  at::Tensor scores = rows;
  if (takes_logits_ && is_multiclass) scores = fine_log_softmax(widened(scores));
  if (bins_) {
    scores = widened(scores);
    if (takes_logits_) scores = is_multiclass ? scores.exp() : scores.sigmoid();
    scores = scores.sub(range_[0]).div(range_[1] - range_[0]);
  }
  return has_ignored ? scores.masked_fill(labels.lt(0), 0) : scores;
}

void Scores::read(const Batch& given, Delta& delta) const {
  const Batch batch = classes_second(given);
  const ops::LabelShape shape = agreed_shape(batch, delta);
  const bool is_multilabel = shape.task == ops::Task::kMultilabel;
  const int64_t count = shape.task == ops::Task::kBinary ? 1 : shape.classes;
  const auto rows_of = [](const at::Tensor& tensor, int64_t width) {
    return (width > 1 ? tensor.movedim(1, -1) : tensor).reshape({-1, width});
  };
  const Weights weights = weights_of(batch, {&delta, 1});
  const bool has_ignored = spec().ignore_index || weights;
  const ops::Targets targets(spec(), batch.y, is_multilabel ? 2 : shape.classes, weights.kept);
  const at::Tensor labels = rows_of(
      targets.labels.to(at::kInt).masked_fill_(targets.kept.eq(0), -1), is_multilabel ? count : 1);
  const at::Tensor scores =
      comparable_scores(rows_of(batch.y_pred, count), labels, shape.has_scores, has_ignored);
  screen({scores.is_floating_point() ? scores.isnan() : at::Tensor(), targets.bad,
          bins_ ? scores.lt(0).bitwise_or(scores.gt(1)) : at::Tensor()},
         {&delta, 1});
  has_ignored ? delta.add_each(State::kSamples, targets.kept.flatten())
              : delta.count(State::kSamples, labels.numel());
  const at::Tensor amounts =
      weights.values.defined() ? rows_of(weights.values, labels.size(1)) : at::Tensor();
  if (!bins_) {
    const bool is_wide = may_round(scores);
    delta.shape(scores_, {count});
    delta.shape(labels_, {labels.size(1)});
    if (amounts.defined()) {
      delta.add(weighted_scores_, with_remainders(scores));
      delta.add(weighted_labels_, labels);
      return delta.add(weights_, amounts);
    }
    delta.add(is_wide ? wide_scores_ : scores_, is_wide ? with_remainders(scores) : scores);
    delta.add(is_wide ? wide_labels_ : labels_, labels);
    return;
  }
  const int64_t bins = *bins_;
  ops::check_state_fits(name(), 2.0 * static_cast<double>(count * bins), "use fewer bins");
  const at::Tensor sides = against_the_rest(labels, 0, count, shape.has_scores).to(at::kLong);
  const at::Tensor cells =
      scores.mul(bins).to(at::kLong).clamp_(0, bins - 1).add_(sides.clamp_min(0), bins);
  if (count > 1) cells.add_(at::arange(count, cells.options()), 2 * bins);
  if (!amounts.defined())
    return delta.scatter(counts_, {count, 2, bins}, cells, sides.ge(0).to(at::kLong));
  delta.shape(counts_, {count, 2, bins});
  delta.scatter(weighted_counts_, {count, 2, bins}, cells, amounts.mul(sides.ge(0)));
}

Scores::Kept Scores::kept(const State& state) const {
  if (bins_) return {};
  const bool has_weights = state[weights_].defined();
  if (!state[wide_scores_].defined() && !has_weights) return {state[scores_], state[labels_], {}};
  const auto joined = [&](at::Tensor rows, Slot wide, Slot weighted) {
    for (const Slot slot : {wide, weighted}) {
      if (state[slot].defined()) rows = at::cat({rows, state[slot]});
    }
    return rows;
  };
  const at::Tensor pairs = joined(with_remainders(state[scores_]), wide_scores_, weighted_scores_);
  Kept all{pairs.select(-1, 0), joined(state[labels_], wide_labels_, weighted_labels_), {}};
  if (has_weights) {
    all.weights = pairs.new_ones(all.labels.sizes());
    // In a window the list may be empty.
    all.weights.slice(0, pairs.size(0) - state[weights_].size(0)).copy_(state[weights_]);
  }
  if (pairs.select(-1, 1).eq(0).all().item<bool>()) return all;
  const at::Tensor places = places_of(pairs);
  all.given = places.new_zeros({places.numel()})
                  .scatter_(0, places.flatten().to(at::kLong), all.scores.flatten());
  all.scores = places;
  return all;
}

void Scores::warn_of_logits(const Kept& all) const {
  if (bins_ ? range_[0] >= 0 && range_[1] <= 1 : all.given.defined()) return;
  if (!bins_) {
    // The first rows are enough to tell. Log-probabilities are in the right order already.
    constexpr int64_t kScoresToLookAt = 1 << 16;
    const int64_t rows = 1 + (kScoresToLookAt / all.scores.size(1));
    const at::Tensor some = all.scores.slice(0, 0, rows);
    const at::Tensor is_ignored = all.labels.slice(0, 0, rows).lt(0).flatten();
    const auto everywhere = [](const at::Tensor& holds) { return holds.all().item<bool>(); };
    if (everywhere(some.ge(0).bitwise_and(some.le(1))) ||
        everywhere(some.logsumexp(1).abs().lt(0.05).bitwise_or(is_ignored)))
      return;
  }
  warn_once(
      "the scores of the classes are not probabilities. If they are logits, set logits=True or "
      "take their softmax first, since that changes the order of the samples within each class");
}

ops::Curve Scores::curve(const State& state, const Kept& all, std::optional<int64_t> column) const {
  if (bins_) {
    const auto chosen = [&](const at::Tensor& table) {
      return column ? table[*column] : table.sum(0);
    };
    at::Tensor counts = chosen(state[counts_]).to(at::kDouble);
    if (state[weighted_counts_].defined()) counts.add_(chosen(state[weighted_counts_]));
    return {counts, range_[0], range_[1]};
  }
  const int64_t count = column ? 1 : all.scores.size(1);
  const bool is_multiclass = !is_binary(state) && !spec().is_multilabel;
  const auto chosen = [&](const at::Tensor& rows) {
    return column ? rows.select(1, *column) : rows.flatten();
  };
  const at::Tensor sides =
      against_the_rest(all.labels, column.value_or(0), count, is_multiclass).flatten();
  if (!all.weights.defined()) return {chosen(all.scores), sides};
  return {chosen(all.scores), sides, chosen(all.weights.expand_as(all.scores))};
}

void Scores::throw_one_class() const {
  throw NotComputableError(
      name() + ": y has held only one class so far; it needs both positive and negative samples");
}

at::Tensor Scores::each_score(const State& state, const Kept& all, bool is_pooled,
                              const std::function<double(const ops::Curve&)>& score) const {
  if (!takes_logits_ && !is_binary(state) && !spec().is_multilabel) warn_of_logits(all);
  const int64_t columns = is_pooled ? 1 : bins_ ? state[counts_].size(0) : all.scores.size(1);
  const at::Tensor scores = at::empty({2, columns}, at::kDouble);
  auto cells = scores.accessor<double, 2>();
  bool any_has_both = false;
  for (int64_t column = 0; column < columns; ++column) {
    const ops::Curve one = curve(state, all, is_pooled ? std::nullopt : std::optional(column));
    any_has_both = any_has_both || (one.positives() > 0 && one.negatives() > 0);
    cells[0][column] = score(one);
    cells[1][column] = one.positives();
  }
  if (!any_has_both) throw_one_class();
  return scores;
}

void Scores::restore_scale(const State& state, const Kept& all,
                           const at::Tensor& thresholds) const {
  if (all.given.defined()) thresholds.copy_(all.given.take(thresholds.to(at::kLong)));
  if (!takes_logits_ || bins_) return;
  is_binary(state) || spec().is_multilabel ? thresholds.sigmoid_() : thresholds.exp_();
}

at::Tensor Scores::thresholds(const State& state,
                              const std::function<double(const ops::Curve&)>& choose) const {
  const Kept all = kept(state);
  const bool is_pooled = is_binary(state) || option<std::string>("average") == "micro";
  const at::Tensor chosen = each_score(state, all, is_pooled, choose)[0];
  const at::Tensor restored = chosen.nan_to_num(0, 0, 0);
  restore_scale(state, all, restored);
  const at::Tensor each = restored.where(chosen.isfinite(), chosen);
  return is_pooled ? each[0] : each;
}

at::Tensor Scores::averaged(const State& state, const char* option,
                            const std::function<double(const ops::Curve&)>& score) const {
  const auto& average = this->option<std::string>(option);
  const bool is_pooled = is_binary(state) || average == "micro";
  const at::Tensor scores = each_score(state, kept(state), is_pooled, score);
  if (!is_pooled && (average == "none" || average == "per_class")) return scores[0];
  return mean_of_defined(scores[0], average == "weighted" ? scores[1] : at::Tensor());
}

at::Tensor Scores::points(const State& state, std::array<double, 2> at_infinity,
                          std::array<double, 2> (*coordinates)(const ops::Curve&,
                                                               const ops::CurvePoint&)) const {
  TORCH_CHECK_VALUE(
      is_binary(state), name(),
      ": y_pred has a score for each class, but this is one curve; pass y_pred[:, c] and y == c");
  const Kept all = kept(state);
  const ops::Curve only = curve(state, all, 0);
  if (only.positives() == 0 || only.negatives() == 0) throw_one_class();
  std::vector<double> values{at_infinity[0], at_infinity[1], HUGE_VAL};
  only.for_each_point([&](const ops::CurvePoint& point) {
    const auto [first, second] = coordinates(only, point);
    values.insert(values.end(), {first, second, point.threshold});
  });
  at::Tensor rows = at::from_blob(values.data(), {std::ssize(values) / 3, 3}, at::kDouble)
                        .t()
                        .clone(at::MemoryFormat::Contiguous);
  restore_scale(state, all, rows[2].slice(0, 1));
  return rows;
}

}  // namespace devmetrics::builtin
