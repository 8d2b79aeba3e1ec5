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
        ring_slices_(count_ == 1 ? 1 : count_ - 1 + kSlicesAtOnce),
        row_length_(static_cast<int>(ceil_div(widest, kLanes<T>))),
        slice_length_((int64_t{tallest} * row_length_) | 1),
        ring_(ring_slices_ * slice_length_),
        slices_(2 * int64_t{ring_slices_}),
        rows_(int64_t{kSlicesAtOnce} * row_length_) {
    for (int k = 0; k < 2 * ring_slices_; ++k)
      slices_.data()[k] = ring_.data() + (k % ring_slices_ * slice_length_);
  }

  /// For images, to a sink that takes the moments while they are in registers.
  WindowFilter<T, Count>& plane() { return plane_; }

  /// Calls `consume(slice, row, moments)` for each row of the tile. The Source also has
  /// `select(slice)`, where slice 0 is the first that the tile reads.
  template <class Source, class Consume>
  void run(const SsimTile& tile, Source& source, Consume consume) {
    const int vectors = static_cast<int>(ceil_div(tile.columns.size, kLanes<T>));
    int filtered = 0;
    for (int slice = 0; slice < tile.slices.size;) {
      const bool has_many = count_ > 1 && slice + kSlicesAtOnce <= tile.slices.size;
      const int slices = has_many ? kSlicesAtOnce : 1;
      for (; filtered < slice + slices + count_ - 1; ++filtered) {
        source.select(filtered);
        SliceWriter writer{slices_.data()[filtered % ring_slices_], row_length_};
        plane_.run(tile.rows.size, tile.columns.size, source, writer);
      }
      Filtered* const* window = slices_.data() + (slice % ring_slices_);
      for (int row = 0; row < tile.rows.size; ++row) {
        const int start = row * row_length_;
        if (count_ > 1) filter_deep(window, has_many, start, vectors);
        for (int i = 0; i < slices; ++i)
          consume(slice + i, row, count_ > 1 ? rows_.data() + (i * row_length_) : *window + start);
      }
      slice += slices;
    }
  }

 private:
  // The ring lies in L2, and neighbouring slices share all but one of their loads from it.
  static constexpr int kSlicesAtOnce = 4;

  struct SliceWriter {
    Filtered* slice;
    int row_length;

    DEVMETRICS_INLINE void take(int row, int column, const Filtered& moments) const {
      slice[(row * row_length) + (column / kLanes<T>)] = moments;
    }
    DEVMETRICS_INLINE void flush() const {}
  };

  void filter_deep(Filtered* const* window, bool has_many, int start, int vectors) const {
    if (!has_many) return filter_deep<1, 0>(window, start, vectors);
    count_ == Count ? filter_deep<kSlicesAtOnce, Count>(window, start, vectors)
                    : filter_deep<kSlicesAtOnce, 0>(window, start, vectors);
  }

  /// Fills `rows_` with one row of each of so many slices.
  template <int Slices, int DepthCount>
  void filter_deep(Filtered* const* window, int start, int vectors) const {
    const Taps<T, DepthCount> taps(taps_, count_);
    Filtered* const out = rows_.data();
    const int length = row_length_;
    for (int i = 0; i < vectors; ++i) {
      const auto filter = [&](Vector<T> Filtered::* moment) DEVMETRICS_INLINE_LAMBDA {
        weighted_sums<Slices>(
            taps, [&](int k) { return window[k][start + i].*moment; },
            [&](int slice, Vector<T> sum) { out[(slice * length) + i].*moment = sum; });
      };
      filter(&Filtered::s);
      filter(&Filtered::d);
      filter(&Filtered::ss);
      filter(&Filtered::dd);
    }
  }

  WindowFilter<T, Count> plane_;
  const T* taps_;
  int count_;
  int ring_slices_;
  int row_length_;
  int64_t slice_length_;
  Buffer<Filtered> ring_;
  Buffer<Filtered*> slices_;  // the ring's slices twice over, so that any window is contiguous
  Buffer<Filtered> rows_;
};

}  // namespace devmetrics::kernels::cpu::DEVMETRICS_LEVEL
