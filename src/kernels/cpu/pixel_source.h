#pragma once

#include "kernels/cpu/read.h"
#include "kernels/cpu/window_filter.h"

namespace devmetrics::kernels::cpu::DEVMETRICS_LEVEL {

/// The Source of a WindowFilter that reads two images, borders included, and gives SSIM's moments.
template <class T>
class PixelSource {
 public:
  PixelSource(const SsimProblem& problem, int widest)
      : problem_(problem),
        scale_(static_cast<T>(problem.scale)),
        length_(round_up(round_up(widest, kLanes<T>) + problem.width.taps - 1, kLanes<T>) +
                kLanes<T>),
        memory_(kRows * length_) {
    // Lanes past a row's end are computed and thrown away; they should not be slow subnormals.
    __builtin_memset(memory_.data(), 0, kRows * length_ * sizeof(T));
  }

  void start(const SsimTile& tile) {
    tile_ = tile;
    extremes_ = {};
    const Axis& width = problem_.width;
    left_ = tile.columns.first - width.padding;
    wanted_ = tile.columns.size + width.taps - 1;
    first_column_ = larger<int64_t>(left_, 0);
    columns_ = static_cast<int>(smaller(left_ + wanted_, width.size) - first_column_);

    select((tile.slices.size + problem_.depth.taps - 1) / 2);
    const int middle_row = (tile.rows.size + problem_.height.taps - 1) / 2;
    const int64_t middle = offset_of(problem_.y, y_slice_, middle_row) +
                           (columns_ / 2 * problem_.y.strides[kViewRank - 1]);
    centre_ = *read_run(problem_.y, middle, 1, scratch(1));
  }

  /// The 2c that the moments of s lack.
  T s_offset() const { return 2 * (centre_ * scale_); }
  const Extremes<T>& y_extremes() const { return extremes_; }

  void select(int slice) {
    const int64_t z = problem_.depth.reflect(tile_.slices.first + slice - problem_.depth.padding);
    const auto offset = [&](const View& view) {
      return (tile_.image * view.strides[0]) + (tile_.channel * view.strides[1]) +
             (z * view.strides[2]) + (first_column_ * view.strides[4]);
    };
    x_slice_ = offset(problem_.x);
    y_slice_ = offset(problem_.y);
  }

  void stage(int slot, int row) {
    prefetch_run(problem_.x, offset_of(problem_.x, x_slice_, row + kPrefetchRows), columns_);
    prefetch_run(problem_.y, offset_of(problem_.y, y_slice_, row + kPrefetchRows), columns_);
    const T* x = read_run(problem_.x, offset_of(problem_.x, x_slice_, row), columns_, scratch(0));
    const T* y = read_run(problem_.y, offset_of(problem_.y, y_slice_, row), columns_, scratch(1));
    T* s = staged(slot);
    T* d = s + length_;
    const int inside = static_cast<int>(first_column_ - left_);
    combine(x, y, s + inside, d + inside);

    const auto mirror = [&](int i) {
      const int64_t from = problem_.width.reflect(left_ + i) - left_;
      s[i] = s[from];
      d[i] = d[from];
    };
    for (int i = 0; i < inside; ++i) mirror(i);
    for (int i = inside + columns_; i < wanted_; ++i) mirror(i);
  }

  template <int Count>
  DEVMETRICS_INLINE void filter(int slot, const Taps<T, Count>& taps, int vectors,
                                Moments<Vector<T>>* out) const {
    const T* s = staged(slot);
    const T* d = s + length_;
    for (int i = 0; i < vectors; ++i) {
      filter_with_square(s + (i * kLanes<T>), taps, out[i].s, out[i].ss);
      filter_with_square(d + (i * kLanes<T>), taps, out[i].d, out[i].dd);
    }
  }

 private:
  static constexpr int kSlots = WindowFilter<T, 0>::kRowsAtOnce;
  static constexpr int kRows = (2 * kSlots) + 2;
  static constexpr int kPrefetchRows = 4;

  /// Squaring again for each tap is cheaper than shifting a stored square.
  template <int Count>
  DEVMETRICS_INLINE static void filter_with_square(const T* row, const Taps<T, Count>& taps,
                                                   Vector<T>& mean_out, Vector<T>& square_out) {
    const int half = taps.count() / 2;
    const Vector<T> middle = Count > 0 ? load_shifted<Count / 2>(row) : load(row + half);
    Vector<T> mean = taps[half] * middle;
    Vector<T> square = mean * middle;
    for_each_pair(row, taps, [&](Vector<T> tap, Vector<T> a, Vector<T> b) DEVMETRICS_INLINE_LAMBDA {
      mean += tap * (a + b);
      square += tap * ((a * a) + (b * b));
    });
    mean_out = mean;
    square_out = square;
  }

  void combine(const T* x, const T* y, T* s, T* d) {
    if (columns_ < kLanes<T>) {
      x = padded(x, scratch(0));
      y = padded(y, scratch(1));
    }
    const int last = larger(columns_ - kLanes<T>, 0);
    const T centre = centre_;
    const T scale = scale_;
    Extremes<T> extremes = extremes_;
    for (int next = 0; next < last + kLanes<T>; next += kLanes<T>) {
      const int i = smaller(next, last);
      const Vector<T> target = load(y + i);
      const Vector<T> difference = (load(x + i) - target) * scale;
      store(d + i, difference);
      store(s + i, ((target - centre) * (2 * scale)) + difference);
      extremes.see(target);
    }
    extremes_ = extremes;
  }

  /// A row shorter than a vector, filled up with its first value.
  const T* padded(const T* row, T* out) const {
    for (int i = 0; i < kLanes<T>; ++i) out[i] = row[i < columns_ ? i : 0];
    return out;
  }

  int64_t offset_of(const View& view, int64_t slice, int row) const {
    const Axis& height = problem_.height;
    return slice + (height.reflect(tile_.rows.first + row - height.padding) * view.strides[3]);
  }

  T* staged(int slot) const { return memory_.data() + (2 * slot * length_); }
  T* scratch(int which) const { return memory_.data() + (((2 * kSlots) + which) * length_); }

  Extremes<T> extremes_;
  const SsimProblem& problem_;
  T scale_;
  T centre_ = 0;
  int64_t length_;
  Buffer<T> memory_;
  SsimTile tile_{};
  int64_t left_ = 0;          // the first column that the tile reads; may be outside the image
  int wanted_ = 0;            // how many it reads
  int64_t first_column_ = 0;  // the same two, inside the image
  int columns_ = 0;
  int64_t x_slice_ = 0;
  int64_t y_slice_ = 0;
};

}  // namespace devmetrics::kernels::cpu::DEVMETRICS_LEVEL
