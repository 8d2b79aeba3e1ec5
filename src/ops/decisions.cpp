#include "ops/decisions.h"

#include <ATen/ops/arange.h>

#include <cmath>

#include "kernels/cpu/launch.h"
#include "ops/device_launch.h"
#include "ops/sum.h"
#include "ops/views.h"

namespace devmetrics::ops {
namespace {

using kernels::Counter;
using kernels::DecisionProblem;

constexpr int64_t kMostClasses = int64_t{1} << 24;  // kernels hold a class in a float

/// Not whole, or not from 0 to below `classes`. True for NaN.
at::Tensor is_not_label(const at::Tensor& values, int64_t classes) {
  at::Tensor good = values.ge(0).bitwise_and(values.lt(classes));
  if (values.is_floating_point()) good = good.bitwise_and(values.eq(values.floor()));
  return good.eq(0);
}

/// So that comparing with a number neither wraps nor rounds it.
at::Tensor widened(const at::Tensor& values) {
  return values.to(values.is_floating_point() ? widest_float(values.device()) : at::kLong);
}

void count_aten(const Decisions& decisions, int64_t classes, Counter counter,
                const at::Tensor& counts, const at::Tensor& samples) {
  const at::Tensor kept = decisions.targets.kept.flatten().to(at::kLong);
  const at::Tensor actual = decisions.targets.labels.flatten();
  const at::Tensor predicted = decisions.predicted.flatten();
  const at::Tensor hits = kept.mul(predicted.eq(actual));
  if (counter == Counter::kCorrect) {
    counts.add_(hits.sum());
  } else if (counter == Counter::kMatrix) {
    counts.view(-1).scatter_add_(0, predicted.add(actual, classes), kept);
  } else {
    counts.view(-1)
        .scatter_add_(0, actual, hits)
        .scatter_add_(0, predicted.add(classes), kept)
        .scatter_add_(0, actual.add(2 * classes), kept);
  }
  samples.add_(kept.sum());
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
  const bool has_channel = !spec.is_multilabel && is_without_classes(given, wanted);
  const bool has_spare_one =
      !spec.is_multilabel && is_without_classes(wanted, given) && wanted[1] == 1;
  const bool has_scores = has_channel && given[1] != 1;
  TORCH_CHECK_VALUE(
      (has_channel || has_spare_one || given == wanted) &&
          y.dim() >= (spec.is_multilabel ? 2 : 1) && (y_pred.numel() > 0 || given[0] == 0),
      op, ": y_pred has shape ", given, " and y has shape ", wanted,
      spec.is_multilabel
          ? "; with is_multilabel both must be (B, labels, ...)"
          : "; give scores (B, C, ...) with labels (B, ...), or two of the shape (B, ...)");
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

int raise_faults(const DecisionFlags& flags, const std::array<at::Tensor, 3>& conditions) {
  int faults = 0;
  for (size_t i = 0; i < flags.size(); ++i) {
    if (!conditions[i].defined()) continue;
    const at::Tensor any = conditions[i].any();
    if (!any.is_cpu()) {
      flags[i]->bitwise_or_(any);
    } else if (any.item<bool>()) {
      faults |= 1 << i;
    }
  }
  return faults;
}

Targets::Targets(const LabelSpec& spec, const at::Tensor& y, int64_t classes) {
  const at::Tensor values = widened(y);
  bad = is_not_label(values, classes);
  kept = bad.eq(0);
  if (spec.ignore_index) {
    const at::Tensor counts = values.ne(*spec.ignore_index);
    bad = bad.bitwise_and(counts);
    kept = kept.bitwise_and(counts);
  }
  labels = values.masked_fill(kept.eq(0), 0).to(at::kLong);
}

Decisions::Decisions(const LabelSpec& spec, const LabelShape& shape, const at::Tensor& y_pred,
                     const at::Tensor& y)
    : targets(spec, y, shape.task == Task::kMultilabel ? 2 : shape.classes) {
  at::Tensor nans;
  if (shape.has_scores) {
    const at::Tensor scores = y_pred.is_floating_point() ? y_pred : y_pred.to(at::kLong);
    nans = scores.ne(scores).any(1);
    if (spec.top_k == 0) {
      predicted = scores.argmax(1);
    } else {
      const at::Tensor wanted = targets.labels.unsqueeze(1);
      const at::Tensor own = scores.gather(1, wanted);
      at::Tensor classes = at::arange(shape.classes, wanted.options());
      while (classes.dim() < scores.dim() - 1) classes = classes.unsqueeze(-1);
      const at::Tensor rank =
          scores.gt(own).bitwise_or(scores.eq(own).bitwise_and(classes.lt(wanted))).sum(1);
      predicted = targets.labels.masked_fill(rank.ge(spec.top_k), -1);
    }
  } else {
    const at::Tensor values = widened(y_pred).reshape(y.sizes());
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

int count_decisions(const LabelSpec& spec, const LabelShape& shape, Counter counter,
                    const at::Tensor& y_pred, const at::Tensor& y, const at::Tensor& counts,
                    const at::Tensor& samples, const DecisionFlags& flags) {
  if (!can_fuse(y_pred) || !can_fuse(y)) {
    const Decisions decisions(spec, shape, y_pred, y);
    const int faults = raise_faults(flags, decisions.faults);
    if (faults == 0) count_aten(decisions, shape.classes, counter, counts, samples);
    return faults;
  }
  const Series predictions(y_pred, shape.has_scores);
  const Series targets(y, /*has_series=*/false);
  using Input = DecisionProblem::Input;
  const DecisionProblem problem{
      .y_pred = predictions.view,
      .y = targets.view,
      .batch = targets.batch,
      .columns = targets.columns,
      .classes = shape.classes,
      .input = shape.has_scores ? Input::kScores
               : spec.threshold ? Input::kThresholded
                                : Input::kLabels,
      .counter = counter,
      .in_double = !fits_float(y_pred.scalar_type()),
      .threshold = spec.threshold.value_or(0),
      .top_k = spec.top_k,
      .ignored = spec.ignore_index ? static_cast<double>(*spec.ignore_index) : NAN};
  kernels::DecisionState state{
      counts.mutable_data_ptr<int64_t>(), samples.mutable_data_ptr<int64_t>(), {}};
  if (y.is_cpu()) return kernels::cpu::run(problem, state);
  for (size_t i = 0; i < flags.size(); ++i) state.faults[i] = flags[i]->mutable_data_ptr<int64_t>();
  DeviceLaunch(y.device(), spec.op).run(&kernels::DeviceKernels::count_decisions, problem, state);
  return 0;
}

}  // namespace devmetrics::ops
