#include <ATen/ops/cat.h>

#include "devmetrics/metrics/fairness.h"
#include "ops/decisions.h"

namespace devmetrics::metrics {

DemographicParityDifference::DemographicParityDifference(const Options& options)
    : MetricOf("DemographicParityDifference", options, options, Needs::kClasses) {
  TORCH_CHECK_VALUE(!options.is_multilabel || !options.ignore_index, name(),
                    ": ignore_index cannot be used with is_multilabel; use SubgroupDifference of a "
                    "SelectionRate");
}

at::Tensor DemographicParityDifference::tally(const ops::Decisions& decisions,
                                              const ops::LabelShape& shape) const {
  const int64_t samples = decisions.predicted.size(0);
  if (shape.task == ops::Task::kMultilabel) {
    const at::Tensor predicted = decisions.predicted.reshape({samples, shape.classes, -1});
    return at::cat({predicted.sum(2), predicted.new_full({samples, 1}, predicted.size(2))}, 1);
  }
  const at::Tensor kept = decisions.targets.kept.reshape({samples, -1}).to(at::kLong);
  const at::Tensor selected =
      kept.new_zeros({samples, shape.classes})
          .scatter_add_(1, decisions.predicted.reshape({samples, -1}), kept);
  return at::cat({selected, kept.sum(1, /*keepdim=*/true)}, 1);
}

}  // namespace devmetrics::metrics
