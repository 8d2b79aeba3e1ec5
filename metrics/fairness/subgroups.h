#pragma once

#include "metrics/common/defining.h"

namespace devmetrics::builtin {

/// The option "groups". Throws unless it lists each group once.
std::vector<int64_t> listed_groups(const Statistic& statistic);

/// Another metric's state, once for each group of samples.
class Subgroups final : public Statistic {
 public:
  explicit Subgroups(Setup& setup);

  void check(const Batch& batch) const override;
  void read(const Batch& batch, Delta& delta) const override;
  const Metric* base_metric() const override { return base_.get(); }

  /// Undefined for a group that has no value. Throws NotComputableError if none has.
  std::vector<at::Tensor> values(const State& state) const;

 private:
  Slot first_slot_of(size_t group) const;
  State part_of(const State& state, size_t group) const;

  std::vector<int64_t> groups_;
  std::unique_ptr<const Metric> base_;  // it holds no data
};

}  // namespace devmetrics::builtin
