#pragma once

#include "kernels/cpu/window_filter.h"

namespace devmetrics::kernels::cpu::DEVMETRICS_LEVEL {

/// WindowFilter for volumes, and for work that takes whole rows. Filtered slices go into a ring,
/// which is then filtered in depth.
template <class T, int Count>
class VolumeFilter {
 public:
  using Filtered = Moments<Vector<T>>;

  VolumeFilter(const SsimProblem& problem, int tallest, int widest)
      : plane_(problem, widest),
        taps_(static_cast<const T*>(problem.taps)),
        count_(problem.depth.taps),
        row_length_(static_cast<int>(ceil_div(widest, kLanes<T>))),
        slice_length_((int64_t{tallest} * row_length_) | 1),
        ring_((count_ * slice_length_) + row_length_) {}

  /// Calls `consume(slice, row, moments)` for each row of the tile. The Source also has
  /// `select(slice)`, where slice 0 is the first that the tile reads.
  template <class Source, class Consume>
  void run(const SsimTile& tile, Source& source, Consume consume) {
    const int vectors = static_cast<int>(ceil_div(tile.columns.size, kLanes<T>));
    for (int slice = 0; slice < tile.slices.size + count_ - 1; ++slice) {
      source.select(slice);
      SliceWriter writer{slice_at(slice), row_length_};
      plane_.run(tile.rows.size, tile.columns.size, source, writer);
      const int done = slice - (count_ - 1);
      for (int row = 0; done >= 0 && row < tile.rows.size; ++row) {
        consume(done, row, filter_deep(done, row, vectors));
      }
    }
  }

 private:
  struct SliceWriter {
    Filtered* slice;
    int row_length;

    DEVMETRICS_INLINE void take(int row, int column, const Filtered& moments) const {
      slice[(row * row_length) + (column / kLanes<T>)] = moments;
    }
    DEVMETRICS_INLINE void flush() const {}
  };

  Filtered* slice_at(int slice) const { return ring_.data() + (slice % count_ * slice_length_); }

  const Filtered* filter_deep(int first_slice, int row, int vectors) const {
    const int start = row * row_length_;
    if (count_ == 1) return ring_.data() + start;
    Filtered* out = ring_.data() + (count_ * slice_length_);
    const Filtered* first = slice_at(first_slice);
    for (int i = 0; i < vectors; ++i) {
      Filtered sum{};
      const Filtered* slice = first;
      for (int k = 0; k < count_; ++k) {
        const Filtered& moments = slice[start + i];
        sum = {sum.s + (taps_[k] * moments.s), sum.d + (taps_[k] * moments.d),
               sum.ss + (taps_[k] * moments.ss), sum.dd + (taps_[k] * moments.dd)};
        slice += slice_length_;
        if (slice == out) slice = ring_.data();
      }
      out[i] = sum;
    }
    return out;
  }

  WindowFilter<T, Count> plane_;
  const T* taps_;
  int count_;
  int row_length_;
  int64_t slice_length_;
  Buffer<Filtered> ring_;  // then one row for the result
};

}  // namespace devmetrics::kernels::cpu::DEVMETRICS_LEVEL
