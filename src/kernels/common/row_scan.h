#pragma once

#include "kernels/common/view.h"

namespace devmetrics::kernels {

/// A row of a table, as the passes below read it.
struct RowScan {
  View values;  ///< (row, ..., item)
  View mask;    ///< The same, or with no data.
  int64_t items;
  double absent;   ///< What stands for an item that is masked out.
  double least;    ///< See RowSummary. With infinity, `positive` and `at_least` are not counted.
  bool in_double;  ///< Otherwise the row is floats.
};

/// Counts of the items that are not masked out.
struct RowSummary {
  static constexpr int64_t kMostListed = 256;
  static constexpr int64_t kRoomForList = kMostListed + 16;

  const void* values;  ///< The row, dense: the view's own memory, or else a copy.
  int64_t present;
  int64_t bad;  ///< NaN or +infinity.
  int64_t minus_infinite;
  int64_t positive;
  int64_t at_least;  ///< `least` or more. Up to kMostListed of them, their indices are listed.
};

/// How many values of a dense row are above some value, and how many equal it.
struct RowPlace {
  int64_t above;
  int64_t equal;
};

}  // namespace devmetrics::kernels
