#include "metrics/classes/labels.h"

#include <ATen/ops/arange.h>

#include <cmath>

#include "kernels/cpu/launch.h"
#include "ops/device_launch.h"
#include "ops/sum.h"
#include "ops/views.h"

namespace devmetrics::ops {
namespace {

constexpr int64_t kMostClasses = int64_t{1} << 24;  // kernels hold a class in a float

/// Not whole, or not from 0 to below `classes`. True for NaN.
at::Tensor is_not_label(const at::Tensor& values, int64_t classes) {
  at::Tensor good = values.ge(0).bitwise_and(values.lt(classes));
  if (values.is_floating_point()) good = good.bitwise_and(values.eq(values.floor()));
  return good.eq(0);
}

/// So that comparing with a number neither wraps nor rounds it.
at::Tensor comparable(const at::Tensor& values) {
  return values.to(values.is_floating_point() ? widest_float(values.device()) : at::kLong);
}

at::Tensor predictions_by_kernel(const LabelSpec& spec, const LabelShape& shape,
                                 const at::Tensor& y_pred, const at::Tensor& labels) {
  const Series scores(y_pred, /*has_series=*/true);
  const Series targets(labels, /*has_series=*/false);
  at::Tensor found = labels.new_empty(labels.sizes(), at::kDouble);
  kernels::DecisionProblem problem =
      decision_problem({.op = spec.op}, shape, scores, targets,
                       spec.top_k > 0 ? kernels::Counter::kRanks : kernels::Counter::kCorrect);
  problem.top_k = spec.top_k > 0 ? shape.classes : 0;
  kernels::cpu::predict(problem, found.mutable_data_ptr<double>());
  return found;
}

}  // namespace

void check_label_spec(const LabelSpec& spec) {
  const int64_t least = spec.is_multilabel ? 1 : 2;
  TORCH_CHECK_VALUE(
      !spec.num_classes || (*spec.num_classes >= least && *spec.num_classes <= kMostClasses),
      spec.op, ": num_classes must be from ", least, " to ", kMostClasses, ", but is ",
      *spec.num_classes);
  TORCH_CHECK_VALUE(std::isfinite(spec.threshold.value_or(0)), spec.op,
                    ": threshold must be finite, but is ", *spec.threshold);
  TORCH_CHECK_VALUE(!spec.threshold || spec.is_multilabel || spec.num_classes.value_or(2) == 2,
                    spec.op, ": threshold is for binary or multilabel scores, but num_classes is ",
                    *spec.num_classes, "; leave one out");
}

LabelShape label_shape(const LabelSpec& spec, const at::Tensor& y_pred, const at::Tensor& y) {
  const std::string_view op = spec.op;
  check_real(op, "y_pred", y_pred);
  check_real(op, "y", y);
  const at::IntArrayRef given = y_pred.sizes();
  const at::IntArrayRef wanted = y.sizes();
  const auto is_without_classes = [](at::IntArrayRef with, at::IntArrayRef without) {
    return !without.empty() && with.size() == without.size() + 1 && with[0] == without[0] &&
           with.slice(2) == without.slice(1);
  };
  const bool labels_have_channel = spec.takes_labels && given.size() > 1 &&
                                   wanted.size() == given.size() && wanted[0] == given[0] &&
                                   wanted[1] == 1 && wanted.slice(2) == given.slice(2);
  const bool has_channel =
      !spec.is_multilabel && (is_without_classes(given, wanted) || labels_have_channel);
  const bool has_spare_one =
      !spec.is_multilabel && is_without_classes(wanted, given) && wanted[1] == 1;
  const bool has_scores = has_channel && given[1] != 1;
  TORCH_CHECK_VALUE(
      (has_channel || has_spare_one || given == wanted) &&
          y.dim() >= (spec.is_multilabel ? 2 : 1) && (y_pred.numel() > 0 || given[0] == 0),
      op, ": y_pred has shape ", given, " and y has shape ", wanted,
      spec.is_multilabel ? "; with is_multilabel or one_hot both must be (B, labels, ...)"
                         : "; give scores (B, C, ...) with labels (B, ...), or two of the shape "
                           "(B, ...). If the classes come last, set class_dim=-1");
  TORCH_CHECK_VALUE(has_scores || spec.top_k == 0, op, ": y_pred has shape ", given,
                    ", but must be scores (B, C, ...) for labels (B, ...)");
  if (has_scores || spec.is_multilabel) {
    TORCH_CHECK_VALUE(given[1] == spec.num_classes.value_or(given[1]) && given[1] <= kMostClasses,
                      op, ": y_pred has shape ", given, ", so ", given[1],
                      " classes in dimension 1, but num_classes is ",
                      spec.num_classes.value_or(kMostClasses), spec.num_classes ? "" : " at most");
    TORCH_CHECK_VALUE(!has_scores || !spec.threshold, op,
                      ": threshold is set, but y_pred has a score for each class; pass y_pred[:, "
                      "1], or leave threshold out");
    TORCH_CHECK_VALUE(spec.top_k <= given[1], op, ": k is ", spec.top_k, ", but there are only ",
                      given[1], " classes; lower k");
    return {spec.is_multilabel ? Task::kMultilabel : Task::kMulticlass, given[1], has_scores};
  }
  if (spec.num_classes.value_or(2) > 2) {
    TORCH_CHECK_VALUE(spec.takes_labels, op, ": y_pred has shape ", given,
                      ", but needs a score for each class, (B, ", *spec.num_classes, ", ...)");
    return {Task::kMulticlass, *spec.num_classes, false};
  }
  const bool is_open =
      !spec.needs_classes && !spec.num_classes && !spec.threshold && !y_pred.is_floating_point();
  return {Task::kBinary, is_open ? kAnyClasses : 2, false};
}

kernels::DecisionProblem decision_problem(const LabelSpec& spec, const LabelShape& shape,
                                          const Series& predictions, const Series& targets,
                                          kernels::Counter counter) {
  using Input = kernels::DecisionProblem::Input;
  return {.y_pred = predictions.view,
          .y = targets.view,
          .batch = targets.batch,
          .columns = targets.columns,
          .classes = shape.classes,
          .input = shape.has_scores ? Input::kScores
                   : spec.threshold ? Input::kThresholded
                                    : Input::kLabels,
          .counter = counter,
          .in_double = !predictions.fits_float,
          .threshold = spec.threshold.value_or(0),
          .top_k = 0,
          .ignored = spec.ignore_index ? static_cast<double>(*spec.ignore_index) : NAN};
}

Targets::Targets(const LabelSpec& spec, const at::Tensor& y, int64_t classes,
                 const at::Tensor& allowed) {
  const at::Tensor values = comparable(y);
  bad = is_not_label(values, classes);
  at::Tensor dropped = bad;
  if (spec.ignore_index) {
    dropped = bad.bitwise_or(values.eq(*spec.ignore_index));
    bad = bad.bitwise_and(values.ne(*spec.ignore_index));
  }
  if (allowed.defined()) {
    dropped = dropped.bitwise_or(allowed.eq(0));
    bad = bad.bitwise_and(allowed);
  }
  kept = dropped.eq(0);
  labels = values.masked_fill(dropped, 0).to(at::kLong);
}

MaskedTargets::MaskedTargets(const at::Tensor& y, const at::Tensor& allowed,
                             std::optional<int64_t> ignore_index)
    : ignored(ignore_index ? static_cast<double>(*ignore_index) : NAN), labels(y) {
  if (!allowed.defined()) return;
  const int64_t mark = ignore_index.value_or(-kAnyClasses);
  ignored = static_cast<double>(mark);
  labels = comparable(y).masked_fill(allowed.eq(0), mark);
}

Decisions::Decisions(const LabelSpec& spec, const LabelShape& shape, const at::Tensor& y_pred,
                     const at::Tensor& y, const at::Tensor& allowed)
    : targets(spec, y, shape.task == Task::kMultilabel ? 2 : shape.classes, allowed) {
  at::Tensor nans;
  if (shape.has_scores && y.is_cpu() && can_fuse(y_pred) && can_fuse(y)) {
    const at::Tensor found = predictions_by_kernel(spec, shape, y_pred, targets.labels);
    nans = found.isnan();
    predicted = found.nan_to_num().to(at::kLong);
  } else if (shape.has_scores) {
    const at::Tensor scores = y_pred.is_floating_point() ? y_pred : y_pred.to(at::kLong);
    nans = scores.ne(scores).any(1).view(y.sizes());
    if (spec.top_k == 0) {
      predicted = scores.argmax(1);
    } else {
      const at::Tensor wanted =
          y.dim() < scores.dim() ? targets.labels.unsqueeze(1) : targets.labels;
      const at::Tensor own = scores.gather(1, wanted);
      at::Tensor classes = at::arange(shape.classes, wanted.options());
      while (classes.dim() < scores.dim() - 1) classes = classes.unsqueeze(-1);
      predicted = scores.gt(own).bitwise_or(scores.eq(own).bitwise_and(classes.lt(wanted))).sum(1);
    }
    predicted = predicted.view(y.sizes());
  } else {
    const at::Tensor values = comparable(y_pred).reshape(y.sizes());
    nans = values.ne(values);
    if (spec.threshold) {
      predicted = values.to(widest_float(y.device())).gt(*spec.threshold).to(at::kLong);
    } else {
      const at::Tensor bad =
          is_not_label(values, shape.task == Task::kMultilabel ? 2 : shape.classes);
      faults[2] = bad.bitwise_and(targets.kept);
      predicted = values.masked_fill(bad, 0).to(at::kLong);
    }
  }
  faults[0] = nans.bitwise_and(targets.kept);
  faults[1] = targets.bad;
}

}  // namespace devmetrics::ops
