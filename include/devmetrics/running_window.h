#pragma once

#include "devmetrics/definition.h"

namespace devmetrics::metrics {

struct WindowOptions {
  std::shared_ptr<const Metric> base_metric{};  ///< Its class and options are used, not its data.
  int64_t n = 10;
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};

  static void fields(auto& self, auto visit) { visit("n", self.n); }
};

/// The value of base_metric over the last n batches.
class DEVMETRICS_API RunningWindow final
    : public MetricOf<RunningWindow, WindowOptions, detail::Defined<Metric>, at::Tensor> {
 public:
  explicit RunningWindow(const Options& options);
  RunningWindow(const Metric& metric, int64_t n)
      : RunningWindow({.base_metric = metric.clone(), .n = n}) {}
};

}  // namespace devmetrics::metrics
