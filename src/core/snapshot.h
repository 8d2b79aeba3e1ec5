#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/whole_state.h"

namespace devmetrics {

/// The states of one or more whole jobs that were loaded, on the host. Each counts once, however
/// many ranks and metrics hold it. It is never written to.
struct SharedState {
  State state;
  std::vector<int64_t> tokens;  ///< Each job's identity. They rise, and are not negative.

  /// One for them all. For a single job it is that job's.
  int64_t token() const;
};

/// Of both, with each job once. Either may be null. Throws if they do not merge.
std::shared_ptr<const SharedState> joined(const std::shared_ptr<const SharedState>& some,
                                          const std::shared_ptr<const SharedState>& others);

/// A copy of one metric's data on this rank, on the host.
struct Snapshot {
  std::string identity;  ///< The metric's name and settings.
  State own;
  std::shared_ptr<const SharedState> shared;

  /// Both together. `own` itself, if that is all.
  State merged() const;
};

}  // namespace devmetrics
