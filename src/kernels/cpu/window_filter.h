#pragma once

#include "kernels/common/ssim_formula.h"
#include "kernels/cpu/simd.h"
#include "kernels/cpu/tiles.h"

namespace devmetrics::kernels::cpu::DEVMETRICS_LEVEL {

/// Symmetric taps. With their count known at compile time they live in registers; 0 means any.
template <class T, int Count>
class Taps {
 public:
  DEVMETRICS_INLINE Taps(const T* taps, int /*count*/) {
    for (int k = 0; k <= Count / 2; ++k) half_[k] = broadcast(taps[k]);
  }
  DEVMETRICS_INLINE static constexpr int count() { return Count; }
  DEVMETRICS_INLINE Vector<T> operator[](int k) const { return half_[smaller(k, Count - 1 - k)]; }

 private:
  Vector<T> half_[(Count / 2) + 1];
};

template <class T>
class Taps<T, 0> {
 public:
  DEVMETRICS_INLINE Taps(const T* taps, int count) : taps_(taps), count_(count) {}
  DEVMETRICS_INLINE int count() const { return count_; }
  DEVMETRICS_INLINE Vector<T> operator[](int k) const { return broadcast(taps_[k]); }

 private:
  const T* taps_;
  int count_;
};

/// Calls `put(r, sum)` with the weighted sum of at(r) to at(r + count - 1), for each of `Rows`. Two
/// windows slide towards the middle, so that each vector is loaded once and 16 registers will do.
template <int Rows, class T, int Count, class At, class Put>
DEVMETRICS_INLINE void weighted_sums(const Taps<T, Count>& taps, At at, Put put) {
  const int half = taps.count() / 2;
  Vector<T> above[Rows];
  Vector<T> below[Rows];
  Vector<T> sums[Rows];
#pragma GCC unroll 4
  for (int r = 0; r < Rows; ++r) {
    above[r] = below[r] = in_register(at(half + r));
    sums[r] = taps[half] * above[r];
  }
#pragma GCC unroll 5
  for (int k = half - 1; k >= 0; --k) {
#pragma GCC unroll 4
    for (int r = 1; r < Rows; ++r) {
      above[Rows - r] = above[Rows - r - 1];
      below[r - 1] = below[r];
    }
    above[0] = in_register(at(k));
    below[Rows - 1] = in_register(at((2 * half) - k + Rows - 1));
#pragma GCC unroll 4
    for (int r = 0; r < Rows; ++r) sums[r] += taps[k] * (above[r] + below[r]);
  }
#pragma GCC unroll 4
  for (int r = 0; r < Rows; ++r) put(r, sums[r]);
}

/// The vector under the middle tap, for a window that starts at `row`.
template <int Spacing = 1, class T, int Count>
DEVMETRICS_INLINE Vector<T> load_middle(const T* row, const Taps<T, Count>& taps) {
  return Count > 0 ? load_shifted<Count / 2 * Spacing>(row) : load(row + (taps.count() / 2));
}

/// Calls `visit(tap, a, b)` with each two vectors along a row that share a tap; not the middle one.
template <int Spacing = 1, int K = 0, class T, int Count, class Visit>
DEVMETRICS_INLINE void for_each_pair(const T* row, const Taps<T, Count>& taps, Visit visit) {
  if constexpr (Count == 0) {
    static_assert(Spacing == 1);
    const int last = taps.count() - 1;
    for (int k = 0; k < last / 2; ++k) {
      visit(taps[k], in_register(load(row + k)), in_register(load(row + last - k)));
    }
  } else if constexpr (K < Count / 2) {
    visit(taps[K], load_shifted<K * Spacing>(row), load_shifted<(Count - 1 - K) * Spacing>(row));
    for_each_pair<Spacing, K + 1>(row, taps, visit);
  }
}

/// Calls `run<T, Count>()` for the problem's precision and window. The usual windows are unrolled.
template <class Run>
void specialised(const SsimProblem& problem, Run run) {
  const int square = problem.height.taps == problem.width.taps ? problem.width.taps : 0;
  if (problem.in_double) return run.template operator()<double, 0>();
  if (square == 11) return run.template operator()<float, 11>();
  if (square == 7) return run.template operator()<float, 7>();
  run.template operator()<float, 0>();
}

/// Filters four signals over a tile in one pass: each row across, into a ring, then the ring down.
///
/// A filtered row holds its Moments vector by vector. A Source has `stage(slot, row)`, which reads
/// a row, and `filter(slot, taps, out)`, which filters it across. Staging runs a row ahead of
/// filtering, since a load that straddles stores still in flight stalls.
template <class T, int Count>
class WindowFilter {
 public:
  using Filtered = Moments<Vector<T>>;
  static constexpr int kRowsAtOnce = 4;
  static constexpr int kSlots = 2;

  WindowFilter(const SsimProblem& problem, int widest)
      : down_(static_cast<const T*>(problem.taps) + problem.depth.taps),
        across_(down_ + problem.height.taps),
        down_count_(problem.height.taps),
        across_count_(problem.width.taps),
        ring_rows_(down_count_ - 1 + kRowsAtOnce),
        // The odd length keeps a column of the ring out of a single cache set.
        row_length_(static_cast<int>(ceil_div(widest, kLanes<T>)) | 1),
        ring_(int64_t{ring_rows_} * row_length_),
        rows_(2 * int64_t{ring_rows_}) {
    for (int k = 0; k < 2 * ring_rows_; ++k) {
      rows_.data()[k] = ring_.data() + (int64_t{k % ring_rows_} * row_length_);
    }
  }

  /// Calls `sink.take(row, column, moments)` for each vector of `height` rows of `width` outputs,
  /// and `sink.flush()` every few rows. Source row 0 is the first that output row 0 reads.
  template <class Source, class Sink>
  void run(int height, int width, Source& source, Sink& sink) {
    const int vectors = static_cast<int>(ceil_div(width, kLanes<T>));
    int filtered = 0;
    source.stage(0, 0);
    for (int row = 0; row < height; row += kRowsAtOnce) {
      const int rows = smaller(kRowsAtOnce, height - row);
      const Taps<T, Count> across(across_, across_count_);
      Filtered* const* out = rows_.data() + (filtered % ring_rows_);
      for (; filtered < row + rows + down_count_ - 1; ++filtered) {
        const int next = filtered + 1;
        if (next < height + down_count_ - 1) source.stage(next % kSlots, next);
        source.filter(filtered % kSlots, across, vectors, *out++);
      }
      Filtered* const* window = rows_.data() + (row % ring_rows_);
      if (rows == kRowsAtOnce) {
        filter_down<kRowsAtOnce>(window, row, vectors, sink);
      } else {
        for (int r = 0; r < rows; ++r) filter_down<1>(window + r, row + r, vectors, sink);
      }
      sink.flush();
    }
  }

 private:
  /// Neighbouring rows share all but one of their loads.
  template <int Rows, class Sink>
  void filter_down(Filtered* const* window, int first_row, int vectors, Sink& shared_sink) const {
    const Taps<T, Count> taps(down_, down_count_);
    Sink sink = shared_sink;  // a local copy can live in registers
    for (int i = 0; i < vectors; ++i) {
      Filtered out[Rows];
      const auto filter = [&](Vector<T> Filtered::* moment) DEVMETRICS_INLINE_LAMBDA {
        weighted_sums<Rows>(
            taps, [&](int k) { return window[k][i].*moment; },
            [&](int r, Vector<T> sum) { out[r].*moment = sum; });
      };
      filter(&Filtered::s);
      filter(&Filtered::ss);
      filter(&Filtered::d);
      filter(&Filtered::dd);
#pragma GCC unroll 4
      for (int r = 0; r < Rows; ++r) sink.take(first_row + r, i * kLanes<T>, out[r]);
    }
    shared_sink = sink;
  }

  const T* down_;
  const T* across_;
  int down_count_;
  int across_count_;
  int ring_rows_;
  int row_length_;
  Buffer<Filtered> ring_;
  Buffer<Filtered*> rows_;  // the ring's rows twice over, so that any window of them is contiguous
};

}  // namespace devmetrics::kernels::cpu::DEVMETRICS_LEVEL
