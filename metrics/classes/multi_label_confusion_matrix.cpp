#include <ATen/TensorOperators.h>
#include <ATen/ops/stack.h>
#include "devmetrics/metrics/classes.h"
#include "ops/sum.h"

namespace devmetrics::metrics {

MultiLabelConfusionMatrix::MultiLabelConfusionMatrix(const Options& options)
    : MetricOf("MultiLabelConfusionMatrix", options,
               detail::Labels{options.num_classes, options.threshold, options.ignore_index,
                              /*is_multilabel=*/true},
               Table::kPerClass) {}

at::Tensor MultiLabelConfusionMatrix::finish(const State& state) const {
  const at::Tensor& counts = table(state);
  const at::Tensor false_positives = counts[1] - counts[0];
  at::Tensor cells = at::stack({counts[3] - counts[2] - false_positives, false_positives,
                                counts[2] - counts[0], counts[0]},
                               1)
                         .view({-1, 2, 2});
  if (!options().normalized) return cells;
  return cells.to(ops::widest_float(state.device())) / counts[3].view({-1, 1, 1});
}

}  // namespace devmetrics::metrics
