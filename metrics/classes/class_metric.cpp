#include "devmetrics/metrics/class_metric.h"

#include <ATen/TensorOperators.h>
#include <ATen/ops/stack.h>

#include "ops/decisions.h"
#include "ops/memory.h"
#include "ops/option_checks.h"
#include "ops/sum.h"

namespace devmetrics::metrics::detail {

ClassMetric::ClassMetric(std::string name, Settings settings, const Placement& placement,
                         const Labels& labels, Table table, bool scores_rows)
    : LabelMetric(std::move(name), std::move(settings), placement, labels,
                  table == Table::kCorrect ? Needs::kAnyLabels : Needs::kClasses),
      table_(table),
      counts_(declare(StateSpec::count("counts", StateSpec::kFromFirstBatch))) {
  if (labels.is_multilabel) accept_pieces();
  if (labels.num_classes) check_fits(*labels.num_classes);
  if (scores_rows && labels.is_multilabel)
    row_scores_ = declare(StateSpec::sum("row_scores", std::vector<int64_t>{2}));
}

void ClassMetric::check_fits(int64_t classes) const {
  if (table_ != Table::kMatrix) return;
  ops::check_state_fits(name(), std::pow(static_cast<double>(classes), 2),
                        "lower num_classes, or use Precision, Recall or IoU, which keep no matrix");
}

void ClassMetric::accumulate(const Batch& batch, State& state) const {
  const ops::LabelShape shape = agreed_shape(batch, state);
  if (shape.task == ops::Task::kMultilabel) return add_multilabel(batch, shape, state);
  check_fits(shape.classes);
  const std::array<int64_t, 2> sizes{table_ == Table::kMatrix ? shape.classes : 3, shape.classes};
  const at::Tensor& counts =
      state.shaped(counts_, at::IntArrayRef(sizes).slice(0, table_ == Table::kCorrect ? 0 : 2));
  static_assert(static_cast<int>(Table::kPerClass) ==
                    static_cast<int>(kernels::Counter::kPerClass) &&
                static_cast<int>(Table::kMatrix) == static_cast<int>(kernels::Counter::kMatrix));
  fail_on(ops::count_decisions(spec(), shape, static_cast<kernels::Counter>(table_), batch.y_pred,
                               batch.y, counts, state[State::kSamples], flags(state)),
          state);
}

void ClassMetric::add_multilabel(const Batch& batch, const ops::LabelShape& shape,
                                 State& state) const {
  const ops::Decisions decisions(spec(), shape, batch.y_pred, batch.y);
  const at::Tensor& counts = state.shaped(counts_, {4, shape.classes});
  screen(decisions.faults, state);
  const at::Tensor& kept = decisions.targets.kept;
  const at::Tensor actual = decisions.targets.labels.ne(0);
  const at::Tensor predicted = decisions.predicted.ne(0).bitwise_and(kept);
  // (4, samples, labels)
  const at::Tensor all = at::stack({predicted.bitwise_and(actual), predicted, actual, kept})
                             .movedim(2, -1)
                             .flatten(1, -2);
  const at::Tensor rows = all.sum(2, /*keepdim=*/false, ops::widest_float(all.device()));
  const at::Tensor has_labels = rows[3].gt(0);
  const at::Tensor of_labels = all.sum(1);
  if (row_scores_) {
    const at::Tensor scores = score_rows({rows[0], rows[1], rows[2], rows[3]});
    const at::Tensor counted = scores.eq(scores).bitwise_and(has_labels);
    state.add(*row_scores_, at::stack({scores.masked_fill(counted.eq(0), 0).sum(),
                                       counted.sum(scores.scalar_type())}));
  }
  counts.add_(of_labels);
  state.add(State::kSamples, has_labels.sum());
}

at::Tensor ClassMetric::float_table(const State& state) const {
  return table(state).to(ops::widest_float(state.device()));
}

ClassCounts ClassMetric::class_counts(const State& state) const {
  const at::Tensor counts = float_table(state);
  return {counts[0], counts[1], counts[2],
          labels().is_multilabel ? counts[3]
                                 : state[State::kSamples].type_as(counts).expand_as(counts[0])};
}

at::Tensor ClassMetric::mean_row_score(const State& state) const {
  const at::Tensor sums = state.sum(*row_scores_);
  return sums[0] / sums[1];
}

at::Tensor ClassMetric::score_rows(const ClassCounts& counts) const {
  return (counts.hits.eq(counts.predicted) & counts.hits.eq(counts.actual))
      .to(counts.hits.scalar_type());
}

RatioMetric::RatioMetric(std::string name, Settings settings, const Placement& placement,
                         const Labels& labels, Averaging averaging,
                         const std::string& why_undefined)
    : ClassMetric(std::move(name), std::move(settings), placement, labels, Table::kPerClass,
                  averaging.average.name == "samples"),
      averaging_(std::move(averaging)) {
  const std::string& average = averaging_.average.name;
  ops::index_named(
      this->name(), "average", average,
      std::array{"per_class", "none", "auto", "macro", "weighted", "micro", "samples"});
  TORCH_CHECK_VALUE(average != "samples" || labels.is_multilabel, this->name(),
                    ": average='samples' is for multilabel input; set is_multilabel");
  const double fill = averaging_.zero_division.value_or(0);
  TORCH_CHECK_VALUE(fill == 0 || fill == 1, this->name(),
                    ": zero_division must be 0, 1 or unset, but is ", fill);
  explain_nan(why_undefined +
              "; set zero_division, where there is that option, to give such a class a score");
}

at::Tensor RatioMetric::score_rows(const ClassCounts& counts) const {
  const auto [numerator, denominator] = fraction(counts);
  return (numerator / denominator)
      .masked_fill(denominator.eq(0), averaging_.zero_division.value_or(NAN));
}

at::Tensor RatioMetric::finish(const State& state) const {
  const std::string& average = averaging_.average.name;
  if (average == "samples") return mean_row_score(state);
  const ClassCounts counts = class_counts(state);
  if (average == "micro") {
    const auto total = [&](const at::Tensor& each) { return without_ignored(each, 0).sum(); };
    return score_rows(
        {total(counts.hits), total(counts.predicted), total(counts.actual), total(counts.total)});
  }
  at::Tensor scores = without_ignored(score_rows(counts));
  if (is_binary(state) && (average == "per_class" || average == "auto")) return scores[1];
  if (average == "per_class" || average == "none") return scores;
  return mean_of_defined(scores, average == "weighted" ? counts.actual : at::Tensor());
}

void check_beta(const std::string& metric, double beta) {
  ops::check_positive(metric, "beta", beta);
}

Fraction f_beta(const ClassCounts& counts, double beta) {
  return {(1 + (beta * beta)) * counts.hits, (beta * beta * counts.actual) + counts.predicted};
}

Fraction intersection_over_union(const ClassCounts& counts) {
  return {counts.hits, counts.predicted + counts.actual - counts.hits};
}

}  // namespace devmetrics::metrics::detail
