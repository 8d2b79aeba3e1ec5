#include "metrics/classes/case_ratios.h"

#include <ATen/ops/stack.h>
#include <ATen/ops/zeros.h>

#include "kernels/cpu/launch.h"
#include "ops/device_launch.h"
#include "ops/sum.h"

namespace devmetrics::builtin {
namespace {

constexpr int64_t kLeastForKernel = 256;  // elements in a sample, since each takes a call

}  // namespace

CaseRatios::CaseRatios(Setup& setup, const Ratio::Kind& kind)
    : Labelled(setup, Needs::kClasses), ratio_(setup, *this, kind), cases_(setup, *this) {
  accept_weights(setup, /*keeps_total=*/false);
}

void CaseRatios::read(const Batch& given, Delta& delta) const {
  const Batch batch = classes_second(given);
  const ops::LabelShape shape = agreed_shape(batch, delta);
  const Weights weights = weights_of(batch, {&delta, 1});
  const bool has_kernel =
      batch.y.is_cpu() && can_fuse(batch) && batch.y.numel() >= kLeastForKernel * batch.y.size(0);
  const at::Tensor counts = (has_kernel ? count_by_kernel(batch, weights.kept, shape)
                                        : count_by_ops(batch, weights.kept, shape, delta))
                                .to(ops::widest_float(delta.device()));
  const at::Tensor actual = counts.select(1, 2);
  // No overlap depends on the total, so any tensor serves for it.
  const ClassCounts each{counts.select(1, 0), counts.select(1, 1), actual, actual};
  cases_.add(ratio_.averaged(each, shape.task == ops::Task::kBinary), batch.ids, weights, delta);
}

at::Tensor CaseRatios::count_by_kernel(const Batch& batch, const at::Tensor& kept,
                                       const ops::LabelShape& shape) const {
  const at::Tensor counts = at::zeros({batch.y.size(0), 4, shape.classes}, at::kLong);
  for (int64_t i = 0; i < counts.size(0); ++i) {
    if (kept.defined() && !kept[i].item<bool>()) continue;
    const ops::Series predictions(batch.y_pred.narrow(0, i, 1),
                                  shape.has_scores || spec().is_multilabel);
    const ops::Series targets(batch.y.narrow(0, i, 1), spec().is_multilabel);
    const kernels::DecisionProblem problem =
        ops::decision_problem(spec(), shape, predictions, targets, Counter::kPerClass);
    int64_t* table = counts.mutable_data_ptr<int64_t>() + (i * counts.stride(0));
    if (spec().is_multilabel) {
      fail_on(kernels::cpu::run(problem, kernels::LabelCounts{table, nullptr}));
    } else {
      const kernels::cpu::DecisionCounts found = kernels::cpu::run(problem);
      fail_on(found.faults);
      int64_t elements = 0;
      found.add_to({table, &elements, {}, Counter::kPerClass, 0});
    }
  }
  return counts.narrow(1, 0, 3);
}

at::Tensor CaseRatios::count_by_ops(const Batch& batch, const at::Tensor& kept,
                                    const ops::LabelShape& shape, Delta& delta) const {
  const int64_t samples = batch.y.size(0);
  const ops::Decisions decisions(
      spec(), shape, batch.y_pred, batch.y,
      kept.defined() ? detail::spread_over(kept, batch.y.sizes()) : kept);
  screen(decisions.faults, {&delta, 1});
  const at::Tensor counted = decisions.targets.kept.to(at::kLong);
  if (spec().is_multilabel) {
    const at::Tensor& actual = decisions.targets.labels;
    const at::Tensor predicted = decisions.predicted.mul(counted);
    const auto total = [&](const at::Tensor& each) {
      return each.reshape({samples, shape.classes, -1}).sum(2);
    };
    return at::stack({total(predicted.mul(actual)), total(predicted), total(actual)}, 1);
  }
  const at::Tensor ones = counted.reshape({samples, -1});
  const at::Tensor actual = decisions.targets.labels.reshape({samples, -1});
  const at::Tensor predicted = decisions.predicted.reshape({samples, -1});
  const at::Tensor blank = ones.new_zeros({samples, shape.classes});
  return at::stack({blank.scatter_add(1, actual, ones.mul(predicted.eq(actual))),
                    blank.scatter_add(1, predicted, ones), blank.scatter_add(1, actual, ones)},
                   1);
}

}  // namespace devmetrics::builtin
