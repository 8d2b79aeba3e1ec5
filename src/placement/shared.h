#pragma once

#include <atomic>
#include <vector>

#include "devmetrics/arbiter.h"
#include "placement/counters.h"

namespace devmetrics {

/// What copies of one arbiter have in common.
struct DeviceArbiter::Shared {
  explicit Shared(Policy table) : policy(std::move(table)), warned(policy.rows().size()) {}

  const Policy policy;
  std::vector<std::atomic_flag> warned;  // one for each row
  placement::Counters counters;
};

}  // namespace devmetrics
