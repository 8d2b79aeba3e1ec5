#include <ATen/ops/stack.h>

#include "devmetrics/metrics/fairness.h"
#include "ops/decisions.h"

namespace devmetrics::metrics {

SubgroupAccuracyDifference::SubgroupAccuracyDifference(const Options& options)
    : MetricOf("SubgroupAccuracyDifference", options, options, Needs::kAnyLabels) {}

at::Tensor SubgroupAccuracyDifference::tally(const ops::Decisions& decisions,
                                             const ops::LabelShape& shape) const {
  at::Tensor kept = decisions.targets.kept;
  at::Tensor wrong = decisions.predicted.ne(decisions.targets.labels).bitwise_and(kept);
  if (shape.task == ops::Task::kMultilabel) {
    kept = kept.any(1);
    wrong = wrong.any(1);
  }
  return at::stack({kept.bitwise_xor(wrong), kept}, 1).reshape({kept.size(0), 2, -1}).sum(2);
}

}  // namespace devmetrics::metrics
