#pragma once

#include "kernels/common/view.h"

namespace devmetrics::kernels {

/// How much each target of a problem counts, and in which part. The views are laid out as its `y`,
/// and one that is not needed has no data.
struct Shares {
  View weights;
  View mask;
  View parts;  ///< Of int64. A number that is no part leaves the target out.
  int64_t part_count;

  /// Each part has a row with the problem's own cells, and then these.
  enum Total : uint8_t { kTargets, kWeight, kTotals };
};

/// Those of one series of a PairProblem, for its first formula.
struct PairShares : Shares {
  static constexpr int kMomentCells = 5;  ///< As in PairAccumulator. A sum has one cell.

  int64_t series = 0;
  const double* origins =
      nullptr;  ///< For moments, the two values of each part to take them about.

  DEVMETRICS_INLINE int cells() const { return origins != nullptr ? kMomentCells : 1; }
};

}  // namespace devmetrics::kernels
