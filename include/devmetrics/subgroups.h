#pragma once

#include "devmetrics/definition.h"

namespace devmetrics::metrics {

struct SubgroupOptions {
  std::vector<int64_t> groups{0, 1};            ///< Samples of any other group are left out.
  std::shared_ptr<const Metric> base_metric{};  ///< Its class and options are used, not its data.
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};
  bool finds_groups = false;  ///< Whether to use every group in the data, and ignore `groups`.

  static void fields(const SubgroupOptions& self, auto visit) {
    visit("groups", self.finds_groups ? std::nullopt : std::optional(self.groups));
  }
};

/// One entry for each group, in the order in which they were declared, or else sorted.
struct Slices {
  std::vector<GroupLabel> labels;
  at::Tensor values;
  at::Tensor counts;  ///< Of samples, or of elements for a metric that counts those.
};

/// The value of base_metric for each group of samples, or NaN for a group that has no value.
/// update() needs each sample's group. In a MetricGroup, these metrics share a pass over the batch
/// if their base metrics would.
class DEVMETRICS_API SubgroupMetric final
    : public MetricOf<SubgroupMetric, SubgroupOptions, detail::Defined<Metric>, at::Tensor> {
 public:
  explicit SubgroupMetric(const Options& options = {});

  /// Waits, and throws, as `compute` does.
  Slices slices(const Ranks& ranks = {}) const;

  /// It holds no data.
  const Metric& base_metric() const { return *detail::base_metric_of(*this); }
  const std::vector<int64_t>& groups() const { return options().groups; }
};

/// The largest gap between two groups in any element of base_metric's value. update() takes groups.
class DEVMETRICS_API SubgroupDifference final
    : public MetricOf<SubgroupDifference, SubgroupOptions, detail::Defined<Metric>> {
 public:
  explicit SubgroupDifference(const Options& options = {});

  /// It holds no data.
  const Metric& base_metric() const { return *detail::base_metric_of(*this); }
  const std::vector<int64_t>& groups() const { return options().groups; }
};

}  // namespace devmetrics::metrics
