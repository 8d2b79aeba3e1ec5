#pragma once

#include "devmetrics/definition.h"

namespace devmetrics::metrics {

struct SubgroupOptions {
  std::vector<int64_t> groups{0, 1};            ///< Samples of any other group are left out.
  std::shared_ptr<const Metric> base_metric{};  ///< Only its kind and its settings matter.
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};
  bool finds_groups = false;  ///< Then every group counts, and `groups` is not used.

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

/// The value of base_metric for each group, and NaN for one that has none. update() takes groups.
/// A MetricGroup of these reads a batch once for all that need the same of it.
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
