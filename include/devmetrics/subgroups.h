#pragma once

#include "devmetrics/definition.h"

namespace devmetrics::metrics {

struct SubgroupOptions {
  std::vector<int64_t> groups{0, 1};            ///< Samples of any other group are left out.
  std::shared_ptr<const Metric> base_metric{};  ///< Only its kind and its settings matter.
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};

  static void fields(auto& self, auto visit) { visit("groups", self.groups); }
};

/// The value of base_metric for each group, and NaN for one that has none. update() takes groups,
/// on the host.
class DEVMETRICS_API SubgroupMetric final
    : public MetricOf<SubgroupMetric, SubgroupOptions, detail::Defined<Metric>, at::Tensor> {
 public:
  explicit SubgroupMetric(const Options& options = {});

  /// It holds no data.
  const Metric& base_metric() const { return *detail::base_metric_of(*this); }
  const std::vector<int64_t>& groups() const { return options().groups; }
};

/// The largest gap between two groups in any element of base_metric's value. update() takes groups,
/// on the host.
class DEVMETRICS_API SubgroupDifference final
    : public MetricOf<SubgroupDifference, SubgroupOptions, detail::Defined<Metric>> {
 public:
  explicit SubgroupDifference(const Options& options = {});

  /// It holds no data.
  const Metric& base_metric() const { return *detail::base_metric_of(*this); }
  const std::vector<int64_t>& groups() const { return options().groups; }
};

}  // namespace devmetrics::metrics
