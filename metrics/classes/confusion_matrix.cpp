#include "devmetrics/metrics/classes.h"
#include "ops/option_checks.h"

namespace devmetrics::metrics {

ConfusionMatrix::ConfusionMatrix(const Options& options)
    : MetricOf("ConfusionMatrix", options, detail::Labels::of(options), Table::kMatrix) {
  if (!options.average) return;
  ops::index_named(name(), "average", *options.average,
                   std::array{"samples", "recall", "precision"});
}

at::Tensor ConfusionMatrix::finish(const State& state) const {
  const std::optional<std::string>& average = options().average;
  if (!average) return table(state);
  const at::Tensor counts = float_table(state);
  return counts.div(average == "samples"
                        ? counts.sum()
                        : counts.sum(average == "recall" ? 1 : 0, /*keepdim=*/true));
}

}  // namespace devmetrics::metrics
