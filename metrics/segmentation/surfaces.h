#pragma once

#include <array>
#include <cstdint>
#include <vector>

// The surfaces of labelled regions, and exact Euclidean distances between them.
namespace devmetrics::ops {

struct Voxel {
  int32_t slice;
  int32_t row;
  int32_t column;
};

/// In the order of their slices.
using Surface = std::vector<Voxel>;

/// An image is a volume whose slices have one row each, and no surface above or below that row.
struct Grid {
  int64_t slices;
  int64_t rows;
  int64_t columns;
  bool is_image;

  int64_t size() const { return slices * rows * columns; }
};

/// For each class from `first`, its voxels that share a face with another class or with the
/// outside. The labels are contiguous and below `classes`, which is a value that Label holds.
template <class Label>
std::vector<Surface> surfaces_in(const Label* labels, const Grid& grid, int64_t first,
                                 int64_t classes);

/// From each voxel of `from` to the nearest of `to`. Neither is empty. `spacing` is the distance
/// between slices, rows and columns.
std::vector<double> distances_between(const Surface& from, const Surface& to,
                                      const std::array<double, 3>& spacing);

}  // namespace devmetrics::ops
