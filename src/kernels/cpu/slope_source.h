#pragma once

#include "kernels/cpu/staging.h"

namespace devmetrics::kernels::cpu::DEVMETRICS_LEVEL {

/// Holds the slopes of the outputs that a tile of pixels reaches, and is the Source that filters
/// them back to those pixels.
template <class T>
class SlopeSource {
 public:
  /// The most outputs that a piece of an axis reaches.
  static int reach(const Axis& axis, const Cut& cut) {
    return static_cast<int>(smaller<int64_t>(cut.step + axis.taps - 1, axis.size));
  }

  SlopeSource(const SsimProblem& transposed, const SsimTiling& pixels)
      : problem_(transposed),
        tallest_(reach(transposed.height, pixels.rows)),
        row_length_(round_up(reach(transposed.width, pixels.columns), kLanes<T>)),
        slopes_(4 * row_length_ * tallest_ * reach(transposed.depth, pixels.slices)),
        staging_(transposed.width, pixels.columns.step, 4 * Staging<T>::kSlots) {}

  /// Returns the outputs whose slopes `put` must be given.
  SsimTile start(const SsimTile& pixels) {
    const auto reached = [](const Axis& axis, Extent extent) {
      const int64_t first = extent.first - axis.padding;
      const int64_t end = smaller(first + extent.size + axis.taps - 1, axis.size);
      return Extent{larger<int64_t>(first, 0), static_cast<int>(end - larger<int64_t>(first, 0))};
    };
    pixels_ = pixels;
    staging_.start(pixels.columns);
    outputs_ = {pixels.image, pixels.channel, reached(problem_.depth, pixels.slices),
                reached(problem_.height, pixels.rows), staging_.inside()};
    return outputs_;
  }

  DEVMETRICS_INLINE void put(int slice, int row, int column,
                             const Moments<Vector<T>>& slopes) const {
    T* out = row_at(slice, row) + column;
    store(out, slopes.s);
    store(out + row_length_, slopes.d);
    store(out + (2 * row_length_), slopes.ss);
    store(out + (3 * row_length_), slopes.dd);
  }

  void select(int slice) { slice_ = pixels_.slices.first + slice - problem_.depth.padding; }

  void stage(int slot, int row) {
    const int64_t here = pixels_.rows.first + row - problem_.height.padding;
    if (problem_.depth.is_zero(slice_) || problem_.height.is_zero(here)) {
      for (int i = 0; i < 4; ++i) staging_.fill((4 * slot) + i, 0);
      return;
    }
    const T* source = row_at(problem_.depth.reflect(slice_) - outputs_.slices.first,
                             problem_.height.reflect(here) - outputs_.rows.first);
    const int width = outputs_.columns.size;
    for (int i = 0; i < 4; ++i, source += row_length_) {
      T* out = staging_.inside_of((4 * slot) + i);
      for (int j = 0; j < width; j += kLanes<T>) store(out + j, load(source + j));
      staging_.extend((4 * slot) + i, 0);
    }
  }

  template <int Count>
  DEVMETRICS_INLINE void filter(int slot, const Taps<T, Count>& taps, int vectors,
                                Moments<Vector<T>>* out) const {
    for (int i = 0; i < vectors; ++i) {
      const auto across = [&](int which) DEVMETRICS_INLINE_LAMBDA {
        const T* row = staging_.row((4 * slot) + which) + (i * kLanes<T>);
        Vector<T> sum = taps[taps.count() / 2] * load_middle(row, taps);
        for_each_pair(row, taps,
                      [&](Vector<T> tap, Vector<T> a, Vector<T> b)
                          DEVMETRICS_INLINE_LAMBDA { sum += tap * (a + b); });
        return sum;
      };
      out[i] = {across(0), across(1), across(2), across(3)};
    }
  }

 private:
  T* row_at(int64_t slice, int64_t row) const {
    return slopes_.data() + (((slice * tallest_) + row) * 4 * row_length_);
  }

  const SsimProblem& problem_;
  int tallest_;
  int64_t row_length_;
  Buffer<T> slopes_;
  Staging<T> staging_;
  SsimTile pixels_{};
  SsimTile outputs_{};
  int64_t slice_ = 0;
};

}  // namespace devmetrics::kernels::cpu::DEVMETRICS_LEVEL
