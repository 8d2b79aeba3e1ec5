#pragma once

#include "metrics/common/defining.h"

namespace devmetrics::builtin {

/// The integers of the option "groups".
class DeclaredGroups {
 public:
  /// Throws unless the option lists each group once.
  explicit DeclaredGroups(const Statistic& statistic);

  const std::vector<int64_t>& all() const { return groups_; }
  int64_t size() const { return std::ssize(groups_); }

  /// Each int64 label's place in the list, on its device. For any other it is a number that is no
  /// place.
  at::Tensor places_of(const at::Tensor& labels) const;

 private:
  DeviceArbiter arbiter_;
  std::vector<int64_t> groups_;
  std::optional<Kernel> table_;  // the sorted groups over their places, unless they count from 0
};

}  // namespace devmetrics::builtin
