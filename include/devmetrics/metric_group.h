#pragma once

#include <map>

#include "devmetrics/metric.h"

namespace devmetrics {

/// Metrics that see the same batches; its methods are Metric's. A batch is placed once, by the
/// group's own device and arbiter, and reaches all the members or none. They are reduced over ranks
/// together. A metric that is listed twice is updated once.
class DEVMETRICS_API MetricGroup {
 public:
  using Members = std::vector<std::pair<std::string, std::shared_ptr<Metric>>>;
  using Values = std::map<std::string, at::Tensor>;

  explicit MetricGroup(Members members, const Placement& placement = {});

  MetricGroup& update(const at::Tensor& y_pred, const at::Tensor& y = {},
                      const UpdateOptions& options = {});
  MetricGroup& update(const TypedBatch& batch);
  Values compute(const Ranks& ranks = {}) const;
  Values compute_tensor() const;
  MetricGroup& reset();
  MetricGroup& merge(const MetricGroup& other);
  MetricGroup clone() const;
  StateDict state_dict(const std::optional<Ranks>& sync = std::nullopt) const;
  MetricGroup& load_state_dict(StateDict all);
  void save(const std::filesystem::path& path,
            const std::optional<Ranks>& sync = std::nullopt) const;
  MetricGroup& load(const std::filesystem::path& path);
  MetricGroup& to(c10::Device device);
  c10::Device device() const;

  const Members& members() const { return members_; }
  const DeviceArbiter& arbiter() const { return arbiter_; }
  static std::string name() { return "MetricGroup"; }

 private:
  MetricGroup& add_batch(Batch batch);
  std::vector<State> reduced(const Ranks& ranks) const;

  /// Tries `change(name, metric)` on clones first.
  template <class Change>
  void change_all_or_none(Change change);

  Members members_;
  std::vector<Metric*> distinct_;
  c10::Device home_;  // under the first distinct member's lock
  DeviceArbiter arbiter_;
};

namespace metrics {
using devmetrics::MetricGroup;
}

}  // namespace devmetrics
