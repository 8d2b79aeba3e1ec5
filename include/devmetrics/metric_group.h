#pragma once

#include <map>

#include "devmetrics/metric.h"

namespace devmetrics {

/// Several metrics that receive the same batches, with the same methods as Metric. The group's own
/// home device and arbiter decide where a batch is scored. Members that need the same intermediate
/// result share one pass over the batch. Either all members count a batch or none does, and every
/// call sees all members after the same batch. They are reduced over ranks together. A metric that
/// is listed twice is updated once.
class DEVMETRICS_API MetricGroup {
 public:
  using Members = std::vector<std::pair<std::string, std::shared_ptr<Metric>>>;
  using Values = std::map<std::string, at::Tensor>;

  explicit MetricGroup(Members members, const Placement& placement = {});

  MetricGroup& update(const at::Tensor& y_pred, const at::Tensor& y = {},
                      const UpdateOptions& options = {});
  MetricGroup& update(const TypedBatch& batch);
  MetricGroup& update(const TypedBatch& batch, const UpdateOptions& options);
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
  friend struct detail::Inside;

  MetricGroup& add_batch(Batch batch);
  c10::Device home() const;

  Members members_;
  std::vector<detail::MetricCore*> cores_;     // one for each member
  std::vector<detail::MetricCore*> distinct_;  // those that share a read are together
  c10::Device home_;                           // under the first distinct member's lock
  DeviceArbiter arbiter_;
};

namespace metrics {
using devmetrics::MetricGroup;
}

}  // namespace devmetrics
