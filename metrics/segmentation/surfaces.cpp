#include "metrics/segmentation/surfaces.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

namespace devmetrics::ops {
namespace {

uint64_t word_at(const void* place) {
  uint64_t word = 0;
  std::memcpy(&word, place, sizeof word);
  return word;
}

/// The whole numbers that a coordinate of some voxels spans.
struct Reach {
  Reach(const Surface& voxels, int32_t Voxel::* axis) {
    const auto [least, most] = std::ranges::minmax(voxels, {}, axis);
    first = least.*axis;
    size = most.*axis - first + 1;
  }

  int64_t first;
  int64_t size;
};

/// The squared distance transform of a surface, one slice at a time in rising order. It is
/// separable: each line across the slices knows its nearest voxel, a row takes the lower envelope
/// of parabolas over those (Felzenszwalb and Huttenlocher, 2012), and a query searches the rows. A
/// row is transformed only if a query comes near it.
class Transform {
 public:
  Transform(const Surface& surface, Reach asked, const std::array<double, 3>& spacing)
      : surface_(surface),
        rows_(surface, &Voxel::row),
        columns_(surface, &Voxel::column),
        asked_(asked),
        spacing_(spacing),
        following_(surface.size()),
        lines_(rows_.size * columns_.size),
        transformed_(rows_.size * asked.size),
        slice_of_row_(rows_.size, -1),
        hull_(columns_.size) {
    for (size_t i = surface.size(); i-- > 0;)
      following_[i] =
          std::exchange(line_of(surface[i]).after, static_cast<double>(surface[i].slice));
  }

  double squared_distance(const Voxel& voxel) {
    for (; passed_ < surface_.size() && surface_[passed_].slice <= voxel.slice; ++passed_)
      line_of(surface_[passed_]) = {static_cast<double>(surface_[passed_].slice),
                                    following_[passed_]};
    const int64_t own = voxel.row - rows_.first;
    double best = HUGE_VAL;
    const auto could_improve = [&](int64_t row) {
      if (row < 0 || row >= rows_.size) return false;
      const double gap = static_cast<double>(row - own) * spacing_[1];
      if (gap * gap >= best) return false;
      if (slice_of_row_[row] != voxel.slice) transform(row, voxel.slice);
      best = std::min(
          best, (gap * gap) + transformed_[(row * asked_.size) + voxel.column - asked_.first]);
      return true;
    };
    const int64_t nearest = std::clamp<int64_t>(own, 0, rows_.size - 1);
    could_improve(nearest);
    for (int64_t step = 1;; ++step) {
      const bool goes_up = could_improve(nearest - step);
      if (!could_improve(nearest + step) && !goes_up) return best;
    }
  }

 private:
  /// The slices of the nearest voxels on each side.
  struct Line {
    double before = -HUGE_VAL;
    double after = HUGE_VAL;
  };

  struct Parabola {
    double column;
    double height;  // in squared columns
    double start;   // the column from which it is the lowest
  };

  Line& line_of(const Voxel& voxel) {
    return lines_[((voxel.row - rows_.first) * columns_.size) + voxel.column - columns_.first];
  }

  void transform(int64_t row, int32_t slice) {
    slice_of_row_[row] = slice;
    int64_t count = 0;
    for (int64_t i = 0; i < columns_.size; ++i) {
      const Line& line = lines_[(row * columns_.size) + i];
      const double gap =
          std::min(slice - line.before, line.after - slice) * (spacing_[0] / spacing_[2]);
      if (gap == HUGE_VAL) continue;
      Parabola added{static_cast<double>(columns_.first + i), gap * gap, -HUGE_VAL};
      for (; count > 0; --count) {
        const Parabola& last = hull_[count - 1];
        added.start = (((added.height - last.height) / (added.column - last.column)) +
                       added.column + last.column) /
                      2;
        if (added.start > last.start) break;
      }
      hull_[count++] = added;
    }
    double* out = &transformed_[row * asked_.size];
    if (count == 0) hull_[count++] = {0, HUGE_VAL, -HUGE_VAL};
    for (int64_t i = 0, lowest = 0; i < asked_.size; ++i) {
      const auto column = static_cast<double>(asked_.first + i);
      while (lowest + 1 < count && hull_[lowest + 1].start < column) ++lowest;
      const double gap = column - hull_[lowest].column;
      out[i] = ((gap * gap) + hull_[lowest].height) * (spacing_[2] * spacing_[2]);
    }
  }

  const Surface& surface_;
  Reach rows_;
  Reach columns_;
  Reach asked_;  // the columns of the queries
  std::array<double, 3> spacing_;
  std::vector<double> following_;  // for each voxel, the slice of the next on its line
  std::vector<Line> lines_;
  std::vector<double> transformed_;
  std::vector<int32_t> slice_of_row_;  // the slice that each row of `transformed_` is for
  std::vector<Parabola> hull_;
  size_t passed_ = 0;
};

}  // namespace

template <class Label>
std::vector<Surface> surfaces_in(const Label* labels, const Grid& grid, int64_t first,
                                 int64_t classes) {
  constexpr int64_t kInWord = sizeof(uint64_t) / sizeof(Label);
  std::vector<Surface> surfaces(classes - first);
  const int64_t width = grid.columns;
  // If the background is not scored, the outside can pass for it, and empty borders are skipped.
  const std::vector<Label> outside(width, static_cast<Label>(first > 0 ? 0 : classes));
  for (int32_t slice = 0; slice < grid.slices; ++slice) {
    for (int32_t row = 0; row < grid.rows; ++row) {
      const Label* own = labels + (((slice * grid.rows) + row) * width);
      const Label* beyond_rows = grid.is_image ? own : outside.data();
      const std::array beside{slice > 0 ? own - (grid.rows * width) : outside.data(),
                              slice + 1 < grid.slices ? own + (grid.rows * width) : outside.data(),
                              row > 0 ? own - width : beyond_rows,
                              row + 1 < grid.rows ? own + width : beyond_rows};
      const auto is_flat_from = [&](int64_t column) {
        const uint64_t word = word_at(own + column);
        uint64_t changes = (word ^ word_at(own + column - 1)) | (word ^ word_at(own + column + 1));
        for (const Label* other : beside) changes |= word ^ word_at(other + column);
        return changes == 0;
      };
      for (int64_t column = 0; column < width;) {
        const bool is_inner = column > 0 && column + kInWord < width;
        const int64_t end = column + (is_inner ? kInWord : 1);
        if (is_inner && is_flat_from(column)) column = end;
        for (; column < end; ++column) {
          const Label label = own[column];
          if (label < first) continue;
          if (column == 0 || column + 1 == width || own[column - 1] != label ||
              own[column + 1] != label || std::ranges::any_of(beside, [&](const Label* other) {
                return other[column] != label;
              }))
            surfaces[label - first].push_back({slice, row, static_cast<int32_t>(column)});
        }
      }
    }
  }
  return surfaces;
}

template std::vector<Surface> surfaces_in(const uint8_t*, const Grid&, int64_t, int64_t);
template std::vector<Surface> surfaces_in(const int32_t*, const Grid&, int64_t, int64_t);

std::vector<double> distances_between(const Surface& from, const Surface& to,
                                      const std::array<double, 3>& spacing) {
  Transform transform(to, Reach(from, &Voxel::column), spacing);
  std::vector<double> distances;
  distances.reserve(from.size());
  for (const Voxel& voxel : from) distances.push_back(std::sqrt(transform.squared_distance(voxel)));
  return distances;
}

}  // namespace devmetrics::ops
