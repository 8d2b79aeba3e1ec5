#pragma once

#include <c10/util/intrusive_ptr.h>

#include <memory>
#include <string>

#include "devmetrics/export.h"

namespace c10d {
class ProcessGroup;
}

namespace devmetrics {

/// The ranks whose data a call covers: those of a process group, or by default this one alone.
/// Every rank of a group must make the same calls on it, in the same order.
class DEVMETRICS_API Ranks {
 public:
  Ranks() = default;

  template <class Group>
  Ranks(const c10::intrusive_ptr<Group>& group)  // NOLINT(google-explicit-constructor)
      : group_(group.get(), [owner = group](const c10d::ProcessGroup* /*held*/) {}) {}

  /// A group that is registered with c10d, as Python's all are.
  static Ranks named(const std::string& group_name);

  /// Null for this rank alone.
  c10d::ProcessGroup* group() const { return group_.get(); }

 private:
  std::shared_ptr<c10d::ProcessGroup> group_;
};

}  // namespace devmetrics
