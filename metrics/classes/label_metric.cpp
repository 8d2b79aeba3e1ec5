#include "devmetrics/metrics/label_metric.h"

#include <ATen/ops/arange.h>

#include <bit>

#include "ops/decisions.h"

namespace devmetrics::metrics::detail {

LabelMetric::LabelMetric(std::string name, Settings settings, const Placement& placement,
                         const Labels& labels, Needs needs)
    : Metric(std::move(name), std::move(settings), placement),
      labels_(labels),
      needs_(needs),
      task_(declare(StateSpec::agreed("task", "the task (0 binary, 1 multiclass, 2 multilabel)"))),
      classes_(declare(StateSpec::agreed("classes", "the number of classes"))),
      faults_{declare(StateSpec::fault("nan", "y_pred holds NaN")),
              declare(StateSpec::fault(
                  "bad_target",
                  "y holds NaN, infinity or another value that is not a class; labels are whole "
                  "numbers from 0 to below the number of classes, which is 2 unless y_pred or "
                  "num_classes says more. Set ignore_index to pass over a void label")),
              declare(StateSpec::fault(
                  "bad_prediction",
                  needs == Needs::kScores
                      ? "y_pred holds infinity or another score outside the range that the bins "
                        "cover; pass probabilities, or set the range if the metric has that option"
                      : "y_pred holds infinity or another value that is not a class; for scores "
                        "set threshold (0.5 for probabilities, 0 for logits), and for more than 2 "
                        "classes set num_classes"))} {
  ops::check_label_spec(spec());
}

ops::LabelSpec LabelMetric::spec() const {
  return {name(),
          labels_.num_classes,
          labels_.threshold,
          labels_.ignore_index,
          labels_.is_multilabel,
          labels_.top_k,
          needs_ != Needs::kAnyLabels,
          needs_ != Needs::kScores};
}

void LabelMetric::check(const Batch& batch) const {
  ops::label_shape(spec(), batch.y_pred, batch.y);
}

ops::LabelShape LabelMetric::agreed_shape(const Batch& batch, State& state) const {
  const ops::LabelShape shape = ops::label_shape(spec(), batch.y_pred, batch.y);
  state.agree(task_, static_cast<int64_t>(shape.task));
  if (shape.task != ops::Task::kBinary) state.agree(classes_, shape.classes);
  return shape;
}

bool LabelMetric::is_binary(const State& state) const {
  return state.agreed(task_) == static_cast<int64_t>(ops::Task::kBinary);
}

std::array<const at::Tensor*, 3> LabelMetric::flags(const State& state) const {
  return {&state[faults_[0]], &state[faults_[1]], &state[faults_[2]]};
}

void LabelMetric::screen(const std::array<at::Tensor, 3>& conditions, const State& state) const {
  fail_on(ops::raise_faults(flags(state), conditions), state);
}

void LabelMetric::fail_on(int faults, const State& state) const {
  if (faults != 0) state.fail(faults_.at(std::countr_zero(static_cast<unsigned>(faults))));
}

at::Tensor LabelMetric::without_ignored(const at::Tensor& per_class, double fill) const {
  if (!labels_.ignore_index || labels_.is_multilabel) return per_class;
  const at::Tensor classes = at::arange(per_class.size(0), per_class.options().dtype(at::kLong));
  return per_class.masked_fill(classes.eq(*labels_.ignore_index), fill);
}

at::Tensor mean_of_defined(const at::Tensor& values, const at::Tensor& weights) {
  const at::Tensor undefined = values.isnan();
  const at::Tensor used =
      (weights.defined() ? weights : values.new_ones(values.sizes())).masked_fill(undefined, 0);
  return values.masked_fill(undefined, 0).mul(used).sum().div(used.sum());
}

}  // namespace devmetrics::metrics::detail
