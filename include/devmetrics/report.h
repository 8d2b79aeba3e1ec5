#pragma once

#include <ATen/core/Tensor.h>

#include <iosfwd>
#include <string>

#include "devmetrics/export.h"

namespace devmetrics::metrics {

/// A ClassificationReport's value. `operator<<` prints it as a table.
struct DEVMETRICS_API Report {
  /// A row for each class, and then the macro and the weighted average. The columns are precision,
  /// recall, F-score and support; what is undefined is NaN.
  at::Tensor values;

  std::string row_name(int64_t row) const;
};

DEVMETRICS_API std::ostream& operator<<(std::ostream& out, const Report& report);

}  // namespace devmetrics::metrics
