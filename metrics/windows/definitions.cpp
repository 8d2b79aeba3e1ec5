#include "devmetrics/running_window.h"
#include "metrics/windows/last_batches.h"

namespace devmetrics {

builtin::Family builtin::family::windows() {
  Family all{.name = "windows", .example = "torch.randn(16, 6), torch.randint(6, (16,))"};

  all.add({.name = "RunningWindow",
           .doc = "The value of base_metric over the last n batches.",
           .options = {"WindowOptions", {option::positive(option::integer("n", 10))}},
           .positional = "n",
           .part = Definition::Part::kBaseMetric,
           .statistic = reads<LastBatches>(),
           .readout = &LastBatches::value,
           .value = kOfBaseMetric,
           .has_own_class = true});
  return all;
}

metrics::RunningWindow::RunningWindow(const Options& options)
    : MetricOf("RunningWindow", options, detail::Parts{.base_metric = options.base_metric}) {}

}  // namespace devmetrics
