#include <iomanip>
#include <sstream>

#include "devmetrics/report.h"

namespace devmetrics::metrics {

std::string Report::row_name(int64_t row) const {
  if (row < values.size(0) - 2) return std::to_string(row);
  return row == values.size(0) - 2 ? "macro avg" : "weighted avg";
}

std::ostream& operator<<(std::ostream& out, const Report& report) {
  constexpr int kWidth = 12;
  const auto cells = report.values.accessor<double, 2>();
  std::ostringstream text;
  for (const char* title : {"", "precision", "recall", "f-score", "support"})
    text << std::setw(kWidth) << title;
  for (int64_t row = 0; row < cells.size(0); ++row) {
    text << '\n' << std::setw(kWidth) << report.row_name(row) << std::fixed;
    for (int column = 0; column < 4; ++column) {
      text << std::setprecision(column == 3 ? 0 : 4) << std::setw(kWidth);
      std::isnan(cells[row][column]) ? text << "-" : text << cells[row][column];
    }
  }
  return out << text.str();
}

}  // namespace devmetrics::metrics
