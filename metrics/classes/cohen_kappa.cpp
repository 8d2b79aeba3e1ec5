#include <ATen/TensorOperators.h>
#include <ATen/ops/arange.h>
#include "devmetrics/metrics/classes.h"
#include "ops/option_checks.h"

namespace devmetrics::metrics {

CohenKappa::CohenKappa(const Options& options)
    : MetricOf("CohenKappa", options, detail::Labels::of(options),
               options.weights ? Table::kMatrix : Table::kPerClass) {
  explain_nan("all the targets and predictions are one class");
  if (options.weights)
    ops::index_named(name(), "weights", *options.weights, std::array{"linear", "quadratic"});
}

at::Tensor CohenKappa::finish(const State& state) const {
  if (!options().weights) {
    const auto [hits, predicted, actual, total] = class_counts(state);
    return 1 - (total[0] * (actual - hits).sum() / (actual * (total - predicted)).sum());
  }
  const at::Tensor counts = float_table(state);
  const at::Tensor classes = at::arange(counts.size(0), counts.options());
  const at::Tensor cost =
      (classes.unsqueeze(1) - classes).abs().pow(options().weights == "linear" ? 1 : 2);
  const at::Tensor expected = counts.sum(1, /*keepdim=*/true) * counts.sum(0) / counts.sum();
  return 1 - ((cost * counts).sum() / (cost * expected).sum());
}

}  // namespace devmetrics::metrics
