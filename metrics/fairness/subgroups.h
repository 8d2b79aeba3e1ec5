#pragma once

#include "core/split.h"
#include "metrics/fairness/declared_groups.h"

namespace devmetrics::builtin {

/// Another metric's state, with an axis for the groups of samples. They are declared as integers,
/// declared as other labels, or found as they come.
class Subgroups final : public detail::Split {
 public:
  explicit Subgroups(Setup& setup);

  /// One for each group.
  void for_each_part(const State& state, Visit visit) const override;

  std::vector<GroupLabel> labels(const State& state) const;
  at::Tensor counts(const State& state) const;

  /// A row for each group, of NaN if it has no value. Throws NotComputableError if none has.
  at::Tensor values(const State& state) const;

  /// The first release saved each group's state apart, with the group in front of its names.
  StateDict::Tensors upgraded(StateDict::Tensors saved) const override;

 private:
  detail::Partition partition(const Batch& batch, c10::Device device,
                              std::span<Delta> deltas) const override;

  /// The places of the groups in the value. One that was only found in masked samples has none.
  std::vector<int64_t> shown(const State& state) const;

  /// For groups that are not declared as integers.
  detail::Partition partition_by_label(const Batch& batch, c10::Device device,
                                       std::span<Delta> deltas) const;

  std::optional<DeclaredGroups> integers_;
  std::vector<GroupLabel> declared_;
  std::map<std::string, int64_t> places_;  // by the bytes of each label, unless they are integers
};

}  // namespace devmetrics::builtin
