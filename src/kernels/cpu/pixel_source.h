#pragma once

#include "kernels/cpu/read.h"
#include "kernels/cpu/staging.h"

namespace devmetrics::kernels::cpu::DEVMETRICS_LEVEL {

/// The Source of a WindowFilter that reads two images and gives SSIM's moments.
template <class T, int Spacing = 1>
class PixelSource {
 public:
  PixelSource(const SsimProblem& problem, int widest)
      : problem_(problem),
        scale_(static_cast<T>(problem.scale)),
        staging_(problem.width, widest, kCentres + 1) {}

  /// Centres the moments on the pixel in the tile's middle.
  void start(const SsimTile& tile) {
    const auto middle = [](const Axis& axis, Extent outputs) {
      return outputs.first + ((outputs.size + axis.taps - 1) / 2) - axis.padding;
    };
    const Extent across{tile.columns.first / Spacing, tile.columns.size / Spacing};
    start(tile, {tile.image, tile.channel, middle(problem_.depth, tile.slices),
                 middle(problem_.height, tile.rows), middle(problem_.width, across) * Spacing});
  }

  void start(const SsimTile& tile, const Position& centre) {
    tile_ = tile;
    extremes_ = {};
    staging_.start(tile.columns);
    const T* centres = read_run(problem_.y, centre.in(problem_.y), Spacing, staging_.row(kScratch));
    centre_ = centres[0];
    if constexpr (Spacing > 1) staging_.fill_by_channel(kCentres, centres);
    select(0);
  }

  T centre() const { return centre_; }
  const Extremes<T>& y_extremes() const { return extremes_; }

  SsimConstants<Vector<T>> constants() const {
    return {broadcast(2 * (centre_ * scale_)), broadcast(static_cast<T>(problem_.c1)),
            broadcast(static_cast<T>(problem_.c2))};
  }

  /// With spacing, each channel has its own centre, and so each column its own `s_offset`.
  const T* centres() const { return staging_.row(kCentres); }

  void select(int slice) {
    const int64_t z = tile_.slices.first + slice - problem_.depth.padding;
    const Position corner{tile_.image, tile_.channel, problem_.depth.reflect(z), 0,
                          staging_.inside().first};
    slice_is_zero_ = problem_.depth.is_zero(z);
    x_slice_ = corner.in(problem_.x);
    y_slice_ = corner.in(problem_.y);
  }

  void stage(int slot, int row) {
    const int64_t here = tile_.rows.first + row - problem_.height.padding;
    const T s_of_zeros = -2 * (centre_ * scale_);
    if (slice_is_zero_ || problem_.height.is_zero(here)) {
      staging_.fill(2 * slot, s_of_zeros);
      staging_.fill((2 * slot) + 1, 0);
      ahead_[slot][0] = ahead_[slot][1] = {};
      return;
    }
    const int64_t now = problem_.height.reflect(here);
    // A volume's rows are short, and its next slice follows the last of them.
    const bool is_volume = problem_.depth.taps > 1;
    const int lead = is_volume ? 3 * kPrefetchRows : kPrefetchRows;
    const int rows = tile_.rows.size + problem_.height.taps - 1;
    const int wraps = is_volume && row + lead >= rows ? 1 : 0;
    const int64_t soon = problem_.height.reflect(here + lead - (wraps * rows));
    const int columns = staging_.inside().size;
    const auto ahead = [&](const View& view, int64_t slice) DEVMETRICS_INLINE_LAMBDA {
      return Prefetcher::of<T>(view, slice + (wraps * view.strides[2]) + (soon * view.strides[3]),
                               columns, tile_.columns.size);
    };
    ahead_[slot][0] = ahead(problem_.x, x_slice_);
    ahead_[slot][1] = ahead(problem_.y, y_slice_);
    combine_row(x_slice_ + (now * problem_.x.strides[3]), y_slice_ + (now * problem_.y.strides[3]),
                columns, slot);
    staging_.extend(2 * slot, s_of_zeros);
    staging_.extend((2 * slot) + 1, 0);
  }

  template <int Count>
  DEVMETRICS_INLINE void filter(int slot, const Taps<T, Count>& taps, int vectors,
                                Moments<Vector<T>>* out) const {
    const T* s = staging_.row(2 * slot);
    const T* d = staging_.row((2 * slot) + 1);
    Prefetcher x = ahead_[slot][0];
    Prefetcher y = ahead_[slot][1];
    for (int i = 0; i < vectors; ++i) {
      x.next();
      y.next();
      filter_with_square(s + (i * kLanes<T>), taps, out[i].s, out[i].ss);
      filter_with_square(d + (i * kLanes<T>), taps, out[i].d, out[i].dd);
    }
  }

 private:
  static constexpr int kScratch = 2 * Staging<T>::kSlots;  // rows before it hold s and d in turn
  static constexpr int kCentres = kScratch + 2;
  static constexpr int kPrefetchRows = 3;

  /// Squaring again for each tap is cheaper than shifting a stored square.
  template <int Count>
  DEVMETRICS_INLINE static void filter_with_square(const T* row, const Taps<T, Count>& taps,
                                                   Vector<T>& mean_out, Vector<T>& square_out) {
    const int half = taps.count() / 2;
    const Vector<T> middle = load_middle<Spacing>(row, taps);
    Vector<T> mean = taps[half] * middle;
    Vector<T> square = mean * middle;
    for_each_pair<Spacing>(row, taps,
                           [&](Vector<T> tap, Vector<T> a, Vector<T> b) DEVMETRICS_INLINE_LAMBDA {
                             mean += tap * (a + b);
                             square += tap * ((a * a) + (b * b));
                           });
    mean_out = mean;
    square_out = square;
  }

  DEVMETRICS_INLINE void combine_row(int64_t x_offset, int64_t y_offset, int count, int slot) {
    if constexpr (sizeof(T) == sizeof(float)) {
      if (are_bytes_ && count >= kLanes<T>) {
        return combine(static_cast<const uint8_t*>(problem_.x.data) + x_offset,
                       static_cast<const uint8_t*>(problem_.y.data) + y_offset, count, slot);
      }
    }
    const auto read = [&](const View& view, int64_t offset, T* scratch) DEVMETRICS_INLINE_LAMBDA {
      const T* values = read_run(view, offset, count, scratch);
      if (count >= kLanes<T>) return values;
      // A row shorter than a vector is filled up with its first value.
      for (int i = 0; i < kLanes<T>; ++i) scratch[i] = values[i < count ? i : 0];
      return static_cast<const T*>(scratch);
    };
    combine(read(problem_.x, x_offset, staging_.row(kScratch)),
            read(problem_.y, y_offset, staging_.row(kScratch + 1)), larger(count, kLanes<T>), slot);
  }

  DEVMETRICS_INLINE static bool has_dense_bytes(const View& view) {
    return view.dtype == Dtype::kUInt8 && view.strides[kViewRank - 1] == 1 && !view.luma.enabled;
  }

  template <class Stored>
  DEVMETRICS_INLINE void combine(const Stored* x, const Stored* y, int count, int slot) {
    T* s = staging_.inside_of(2 * slot);
    T* d = staging_.inside_of((2 * slot) + 1);
    const Vector<T> only_centre = broadcast(centre_);
    const T* centres = staging_.inside_of(kCentres);
    const T scale = scale_;
    Extremes<T> extremes = extremes_;
    for (int next = 0; next < count; next += kLanes<T>) {
      const int i = smaller(next, count - kLanes<T>);
      const Vector<T> target = load_floats(y + i);
      const Vector<T> centre = Spacing > 1 ? load(centres + i) : only_centre;
      const auto pair = PixelPair<Vector<T>>::of(load_floats(x + i), target, centre, scale);
      store(s + i, pair.s);
      store(d + i, pair.d);
      extremes.see(target);
    }
    extremes_ = extremes;
  }

  Extremes<T> extremes_;
  const SsimProblem& problem_;
  T scale_;
  bool are_bytes_ = has_dense_bytes(problem_.x) && has_dense_bytes(problem_.y);
  T centre_ = 0;
  Staging<T, Spacing> staging_;
  Prefetcher ahead_[Staging<T>::kSlots][2]{};
  SsimTile tile_{};
  int64_t x_slice_ = 0;
  int64_t y_slice_ = 0;
  bool slice_is_zero_ = false;
};

}  // namespace devmetrics::kernels::cpu::DEVMETRICS_LEVEL
