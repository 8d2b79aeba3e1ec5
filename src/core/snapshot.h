#pragma once

#include <optional>
#include <string>

#include "core/whole_state.h"

namespace devmetrics {

/// A whole job's state that was loaded, on the host. Ranks and metrics that hold equal ones count
/// it once. It is never written to.
struct SharedState {
  State state;
  int64_t token;  ///< A hash of the data; not negative.
};

/// A copy of one metric's data on this rank, on the host.
struct Snapshot {
  std::string identity;  ///< The metric's name and settings.
  State own;
  std::shared_ptr<const SharedState> shared;

  /// Both together. `own` itself, if that is all.
  State merged() const;
};

}  // namespace devmetrics
