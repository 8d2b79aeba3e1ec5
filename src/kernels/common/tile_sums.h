#pragma once

#include "kernels/common/view.h"

// A kernel may leave a row of sums for each tile of its input. A second launch then adds up the
// rows in a fixed order, straight into a metric's state. On the host there is only one row.
namespace devmetrics::kernels {

/// Some neighbouring columns of those rows, and the part of a state that they go to.
struct SumTarget {
  enum class Kind : uint8_t {
    kReal,
    kCount,
    kLeast,
    kGreatest,
    kFlag,     ///< One flag, which is raised unless every sum is 0.
    kNanFlag,  ///< One flag, which is raised if a sum is NaN.
  };

  void* state;
  int64_t first;
  int64_t count;
  Kind kind;

  DEVMETRICS_INLINE double combined(double a, double b) const {
    return kind == Kind::kLeast ? smaller(a, b) : kind == Kind::kGreatest ? larger(a, b) : a + b;
  }

  DEVMETRICS_INLINE void add(int64_t cell, double sum) const {
    auto* const wholes = static_cast<int64_t*>(state);
    auto* const reals = static_cast<double*>(state);
    if (kind == Kind::kCount) {
      wholes[cell] += static_cast<int64_t>(sum);
    } else if (kind < Kind::kFlag) {
      reals[cell] = combined(reals[cell], sum);
    } else if (kind == Kind::kFlag ? sum != 0 : sum != sum) {
      *wholes = 1;
    }
  }
};

struct TileSumsFold {
  static constexpr int kMostTargets = 6;

  const double* tiles;
  int64_t tile_count;
  int64_t width;
  int count;
  SumTarget targets[kMostTargets];
};

}  // namespace devmetrics::kernels
