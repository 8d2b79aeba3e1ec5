#pragma once

#include <optional>

#include "kernels/common/tile_sums.h"
#include "metrics/common/defining.h"
#include "ops/device_launch.h"

namespace devmetrics::builtin {

/// Takes the rows of sums that fused kernels give to the states of the metrics that share a read.
class SumsWriter {
 public:
  using Kind = kernels::SumTarget::Kind;
  using Row = c10::SmallVector<double, 4>;

  /// A slot gets as many columns as it has cells. A flag looks at `span` columns.
  struct Column {
    Slot slot;
    int64_t first;
    Kind kind;
    int64_t span = 1;
  };
  using Columns = c10::SmallVector<Column, kernels::TileSumsFold::kMostTargets>;

  static constexpr size_t kEveryMetric = SIZE_MAX;

  /// Room on a device for the rows of a kernel that reads `input`. Their number depends on its size
  /// alone.
  static at::Tensor tiles_for(const at::Tensor& input, int64_t most_tiles, int64_t width);

  /// One row, which the host's kernel found.
  void add(size_t metric, Columns columns, Row row);

  /// A row for each tile, which a kernel on a device is filling.
  void add(size_t metric, Columns columns, const at::Tensor& tiles,
           const ops::DeviceLaunch& launch);

  /// The deltas are those of the metrics that share the read.
  void hand_to(std::span<Delta> deltas) &&;

 private:
  struct Entry {
    size_t metric;
    Columns columns;
    Row row;
    at::Tensor tiles;
  };

  void write(const Entry& entry, const State& state) const;

  c10::SmallVector<Entry, 1> entries_;
  std::optional<ops::DeviceLaunch> launch_;
};

}  // namespace devmetrics::builtin
