#include "devmetrics/metrics/curve_metric.h"

#include <ATen/ops/arange.h>
#include <ATen/ops/empty.h>

#include "ops/decisions.h"
#include "ops/memory.h"
#include "ops/option_checks.h"
#include "ops/ranking.h"
#include "ops/sum.h"

namespace devmetrics::metrics::detail {

CurveMetric::CurveMetric(std::string name, Settings settings, const Placement& placement,
                         const Labels& labels, Binning binning)
    : LabelMetric(std::move(name), std::move(settings), placement, labels, Needs::kScores),
      binning_(std::move(binning)) {
  finish_on_host();
  accept_pieces();
  const std::vector<double>& range = binning_.score_range;
  TORCH_CHECK_VALUE(range.size() == 2 && range[0] < range[1] && std::isfinite(range[1] - range[0]),
                    this->name(), ": score_range must be a finite (lowest, highest), but is ",
                    at::ArrayRef<double>(range));
  if (!binning_.bins) {
    scores_ = declare(StateSpec::list("scores", at::kDouble, StateSpec::kFromFirstBatch));
    labels_ = declare(StateSpec::list("labels", at::kInt, StateSpec::kFromFirstBatch));
    return;
  }
  TORCH_CHECK_VALUE(*binning_.bins >= 2 && *binning_.bins <= 1 << 24, this->name(),
                    ": bins must be from 2 to 2^24, but is ", *binning_.bins);
  labels_ = declare(StateSpec::count("counts", StateSpec::kFromFirstBatch));
}

at::Tensor CurveMetric::against_the_rest(const at::Tensor& rows, int64_t first, int64_t count,
                                         bool is_multiclass) const {
  if (!is_multiclass) return rows.narrow(1, first, count).to(at::kChar);
  const at::Tensor classes = at::arange(first, first + count, rows.options());
  const bool ignores = labels().ignore_index.has_value();
  const at::Tensor is_class = rows.eq(classes).to(at::kChar).masked_fill(rows.lt(0), -1);
  return ignores ? is_class.masked_fill(classes.to(at::kLong).eq(*labels().ignore_index), -1)
                 : is_class;
}

void CurveMetric::accumulate(const Batch& batch, State& state) const {
  const ops::LabelShape shape = agreed_shape(batch, state);
  const bool is_multilabel = shape.task == ops::Task::kMultilabel;
  const int64_t count = shape.task == ops::Task::kBinary ? 1 : shape.classes;
  const auto rows_of = [](const at::Tensor& tensor, int64_t width) {
    return (width > 1 ? tensor.movedim(1, -1) : tensor).reshape({-1, width});
  };
  const ops::Targets targets(spec(), batch.y, is_multilabel ? 2 : shape.classes);
  const at::Tensor rows = rows_of(targets.labels.to(at::kInt).masked_fill_(targets.kept.eq(0), -1),
                                  is_multilabel ? count : 1);
  const at::Tensor scores = rows_of(batch.y_pred, count);
  const at::Tensor nans = scores.is_floating_point() ? scores.isnan() : at::Tensor();
  const at::Tensor samples = labels().ignore_index ? targets.kept.count_nonzero()
                                                   : rows.new_full({}, rows.numel(), at::kLong);
  if (!binning_.bins) {
    screen({nans, targets.bad, {}}, state);
    state.add(scores_, scores);
    state.add(labels_, rows);
  } else {
    const int64_t bins = *binning_.bins;
    ops::check_state_fits(name(), 2.0 * static_cast<double>(count * bins), "use fewer bins");
    const at::Tensor& counts = state.shaped(labels_, {count, 2, bins});
    const std::vector<double>& range = binning_.score_range;
    const at::Tensor unit =
        scores.to(ops::widest_float(state.device())).sub(range[0]).div(range[1] - range[0]);
    screen({nans, targets.bad, unit.lt(0).bitwise_or(unit.gt(1))}, state);
    const at::Tensor sides = against_the_rest(rows, 0, count, shape.has_scores).to(at::kLong);
    const at::Tensor cells =
        unit.mul(bins).to(at::kLong).clamp(0, bins - 1).add(sides.clamp_min(0), bins);
    counts.view({count, -1}).scatter_add_(1, cells.t(), sides.ge(0).to(at::kLong).t());
  }
  state.add(State::kSamples, samples);
}

int64_t CurveMetric::columns(const State& state) const {
  return binning_.bins ? state[labels_].size(0) : state[scores_].size(1);
}

ops::Curve CurveMetric::curve(const State& state, int64_t column) const {
  if (binning_.bins)
    return {state[labels_][column], binning_.score_range[0], binning_.score_range[1]};
  const bool is_multiclass = !is_binary(state) && !labels().is_multilabel;
  return {state[scores_].select(1, column),
          against_the_rest(state[labels_], column, 1, is_multiclass).flatten()};
}

ops::Curve CurveMetric::pooled_curve(const State& state) const {
  if (binning_.bins)
    return {state[labels_].sum(0), binning_.score_range[0], binning_.score_range[1]};
  const bool is_multiclass = !is_binary(state) && !labels().is_multilabel;
  return {state[scores_].flatten(),
          against_the_rest(state[labels_], 0, columns(state), is_multiclass).flatten()};
}

ops::Curve CurveMetric::binary_curve(const State& state) const {
  TORCH_CHECK_VALUE(
      is_binary(state), name(),
      ": y_pred has a score for each class, but this is one curve; pass y_pred[:, c] and y == c");
  ops::Curve only = curve(state, 0);
  if (only.positives() == 0 || only.negatives() == 0) throw_one_class();
  return only;
}

void CurveMetric::throw_one_class() const {
  throw NotComputableError(
      name() + ": y has held only one class so far; it needs both positive and negative samples");
}

AreaMetric::AreaMetric(std::string name, Settings settings, const Placement& placement,
                       const Labels& labels, Binning binning, Averaged average)
    : CurveMetric(std::move(name), std::move(settings), placement, labels, std::move(binning)),
      average_(std::move(average)) {
  ops::index_named(this->name(), "average", average_.name,
                   std::array{"macro", "weighted", "micro", "none", "per_class"});
}

at::Tensor AreaMetric::finish(const State& state) const {
  const bool is_pooled = is_binary(state) || average_.name == "micro";
  const at::Tensor scores =
      at::empty({2, is_pooled ? 1 : columns(state)}, at::kDouble);  // and weights
  auto cells = scores.accessor<double, 2>();
  bool any_has_both = false;
  for (int64_t column = 0; column < scores.size(1); ++column) {
    const ops::Curve one = is_pooled ? pooled_curve(state) : curve(state, column);
    any_has_both = any_has_both || (one.positives() > 0 && one.negatives() > 0);
    cells[0][column] = score(one);
    cells[1][column] = one.positives();
  }
  if (!any_has_both) throw_one_class();
  if (!is_pooled && (average_.name == "none" || average_.name == "per_class")) return scores[0];
  return mean_of_defined(scores[0], average_.name == "weighted" ? scores[1] : at::Tensor());
}

}  // namespace devmetrics::metrics::detail
