#include "core/snapshot.h"

namespace devmetrics {

State Snapshot::merged() const {
  if (!shared) return own;
  State both = detail::WholeState::blank_like(own);
  const DeviceArbiter unused;  // all are on the host
  for (const State* part : {&shared->state, &own}) detail::WholeState::merge(both, *part, unused);
  return both;
}

}  // namespace devmetrics
