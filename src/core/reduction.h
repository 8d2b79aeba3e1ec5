#pragma once

#include <functional>

#include "core/collectives.h"
#include "core/snapshot.h"

namespace devmetrics {

/// The state of all ranks together, for each snapshot that `take` gives, in a few
/// collectives however many there are. If `take` throws on any rank, or the ranks disagree, it
/// throws on all.
std::vector<State> reduce_over_ranks(const Collectives& ranks,
                                     const std::function<std::vector<Snapshot>()>& take);

}  // namespace devmetrics
