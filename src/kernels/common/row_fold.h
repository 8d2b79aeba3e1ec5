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
  bool in_double;  ///< Otherwise the row and the maxima are floats.
};

/// Counts of the items that are not masked out.
struct RowSummary {
  const void* values;  ///< The row, dense: the view's own memory, or else a copy.
  int64_t present;
  int64_t bad;  ///< NaN or +infinity.
  int64_t minus_infinite;
  int64_t positive;
  int64_t at_least;  ///< `least` or more.
};

/// How many values of a dense row are above some value, and how many equal it.
struct RowPlace {
  int64_t above;
  int64_t equal;
};

}  // namespace devmetrics::kernels
