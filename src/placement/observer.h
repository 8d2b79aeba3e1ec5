#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "devmetrics/watch.h"

#include "placement/mutex.h"

namespace devmetrics {

/// The inside of a Watch, or of a TransferGuard if it has a level.
struct detail::Observer {
  Observer(std::optional<GuardLevel> guard_level, Locate locator)
      : level(guard_level), locate(std::move(locator)) {}

  std::vector<Transfers> snapshot() {
    const std::scoped_lock lock(mutex);
    return seen;
  }

  const std::optional<GuardLevel> level;
  const Locate locate;
  placement::Mutex mutex;
  std::vector<Transfers> seen;
};

namespace placement {

/// Observes the calling thread.
void attach(const std::shared_ptr<detail::Observer>& observer);

/// Returns whether it was attached.
bool detach(const std::shared_ptr<detail::Observer>& observer);

/// Throws if a guard disallows the copy that an arbiter is about to make.
void check_guard(c10::Device from, c10::Device to, int64_t bytes);

}  // namespace placement
}  // namespace devmetrics
