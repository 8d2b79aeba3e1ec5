#pragma once

#include "kernels/common/view.h"

namespace devmetrics::kernels {

/// SSIM as video encoders have it: of 8×8 windows that start at every fourth pixel.
struct BlockSsimProblem {
  static constexpr int kStep = 4;
  static constexpr int kSide = 2 * kStep;
  static constexpr int kPixels = kSide * kSide;
  static constexpr int kRowsInTile = 32;

  View x;
  View y;
  int64_t batch;
  int64_t channels;
  int64_t rows;  ///< Of windows, as are the columns.
  int64_t columns;
  double c1;  ///< Both are for a window's sums, and not for its means.
  double c2;

  DEVMETRICS_INLINE int64_t tiles_per_channel() const { return ceil_div(rows, kRowsInTile); }
};

}  // namespace devmetrics::kernels
