#pragma once

#include "kernels/common/view.h"

namespace devmetrics::kernels {

/// One pass over a row that prepares a search for its highest values. The row is dealt into groups
/// in turn. The k-th highest of the groups' maxima is a floor for the row's k highest values, and
/// only the groups that reach it need a second look.
struct RowFold {
  View values;  ///< (row, ..., item)
  View mask;    ///< The same, or with no data.
  int64_t items;
  int64_t groups;  ///< At most `items`.
  double absent;   ///< What stands for an item that is masked out.
  double least;    ///< See RowSummary.
};

/// Counts of the items that are not masked out.
struct RowSummary {
  int64_t present;
  int64_t bad;  ///< NaN or +infinity.
  int64_t minus_infinite;
  int64_t positive;
  int64_t at_least;  ///< `least` or more.
};

}  // namespace devmetrics::kernels
