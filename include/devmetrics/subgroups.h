#pragma once

#include "devmetrics/metric.h"

namespace devmetrics::detail {

/// The base of metrics that keep another metric's state once for each group of samples.
class DEVMETRICS_API SubgroupsOf : public Metric {
 public:
  /// It holds no data.
  const Metric& base_metric() const { return *base_; }
  const std::vector<int64_t>& groups() const { return groups_; }

 protected:
  /// The base metric's name and settings join `settings`.
  SubgroupsOf(std::string name, Settings settings, const Placement& placement,
              const std::shared_ptr<const Metric>& base, std::vector<int64_t> groups);

  /// Undefined for a group that has no value. Throws NotComputableError if none has.
  std::vector<at::Tensor> group_values(const State& state) const;

  Settings default_settings() const override { return base_->default_settings(); }

 private:
  void check(const Batch& batch) const final;
  void accumulate(const Batch& batch, State& state) const final;
  State blank_part(c10::Device device) const;
  Slot slot_of(size_t group, size_t index) const;

  std::shared_ptr<const Metric> base_;
  std::vector<int64_t> groups_;
};

DEVMETRICS_API void check_group_list(const std::string& metric, std::vector<int64_t> groups);

}  // namespace devmetrics::detail
