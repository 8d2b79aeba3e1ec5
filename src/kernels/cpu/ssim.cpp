#include "kernels/cpu/pixel_source.h"
#include "kernels/cpu/volume_filter.h"

namespace devmetrics::kernels::cpu {
namespace DEVMETRICS_LEVEL {
namespace {

/// Sums SSIM over a tile: a few rows in T, and those in double.
template <class T, int Spacing>
struct ScoreSink {
  SsimConstants<Vector<T>> constants;
  const T* centres;
  T scale;
  int width;
  DoubleSum* total;
  Vector<T> recent{};

  DEVMETRICS_INLINE void take(int /*row*/, int column, const Moments<Vector<T>>& moments) {
    if constexpr (Spacing > 1) constants.s_offset = load(centres + column) * (2 * scale);
    recent +=
        first_lanes<T>(SsimTerms<Vector<T>, Lanewise>(moments, constants).ssim(), width - column);
  }

  DEVMETRICS_INLINE void flush() {
    total->add(recent);
    recent = Vector<T>{};
  }
};

/// Images with no mask and no map: the moments never leave the registers.
template <class T, int Count, int Spacing = 1>
void sum_tiles(const SsimProblem& problem, int64_t begin, int64_t end, ImageSum* sums) {
  const SsimTiling tiling(problem);
  PixelSource<T, Spacing> source(problem, tiling.columns.step);
  WindowFilter<T, Count> filter(problem, tiling.columns.step);
  for (int64_t number = begin; number < end; ++number) {
    const SsimTile tile = tiling.tile(number);
    source.start(tile);
    DoubleSum total;
    ScoreSink<T, Spacing> sink{source.constants(), source.centres(), static_cast<T>(problem.scale),
                               tile.columns.size, &total};
    filter.run(tile.rows.size, tile.columns.size, source, sink);
    sums[number] = {total.total(), static_cast<double>(tile.rows.size * tile.columns.size),
                    source.y_extremes().min(), source.y_extremes().max()};
  }
}

/// Finds an output of the tile that the mask keeps, if there is one.
bool find_kept(const View& mask, const SsimTile& tile, Position& found) {
  for (int slice = 0; slice < tile.slices.size; ++slice) {
    for (int row = 0; row < tile.rows.size; ++row) {
      found = tile.position(slice, row);
      for (int i = 0; i < tile.columns.size; ++i, ++found.column) {
        if (static_cast<const uint8_t*>(mask.data)[found.in(mask)] != 0) return true;
      }
    }
  }
  return false;
}

template <class T, int Count>
void map_tiles(const SsimProblem& problem, int64_t begin, int64_t end, ImageSum* sums) {
  const SsimTiling tiling(problem);
  PixelSource<T> source(problem, tiling.columns.step);
  VolumeFilter<T, Count> filter(problem, tiling.rows.step, tiling.columns.step);
  const Buffer<T> weights(tiling.columns.step);
  const Buffer<T> scratch(tiling.columns.step);
  const bool has_mask = problem.mask.data != nullptr;
  for (int i = 0; i < tiling.columns.step; ++i) weights.data()[i] = 1;

  for (int64_t number = begin; number < end; ++number) {
    const SsimTile tile = tiling.tile(number);
    // A pixel under the mask may hold anything, so it cannot be the centre.
    if (Position kept{}; has_mask && find_kept(problem.mask, tile, kept)) {
      source.start(tile, problem.centre_of(kept));
    } else if (has_mask && problem.map == nullptr) {
      sums[number] = ImageSum::empty();
      continue;
    } else {
      source.start(tile);
    }
    const SsimConstants<Vector<T>> constants = source.constants();
    const int width = tile.columns.size;
    DoubleSum total;
    DoubleSum terms;
    Extremes<T> of_kept;
    filter.run(tile, source, [&](int slice, int row, const Moments<Vector<T>>* moments) {
      const Position start = tile.position(slice, row);
      const T* targets = nullptr;
      if (has_mask) {
        read_mask(problem.mask, start.in(problem.mask), width, weights.data());
        targets =
            read_run(problem.y, problem.centre_of(start).in(problem.y), width, scratch.data());
      }
      T* map = problem.map ? static_cast<T*>(problem.map) + problem.index_of(start) : nullptr;
      Vector<T> row_total{};
      Vector<T> row_terms{};
      for (int i = 0; i < width; i += kLanes<T>) {
        const Vector<T> ssim = SsimTerms<Vector<T>, Lanewise>(*moments++, constants).ssim();
        const Vector<T> weight = first_lanes<T>(load(weights.data() + i), width - i);
        if (map != nullptr) store_first(map + i, ssim, width - i);
        if (has_mask) of_kept.see_where(weight, load_first(targets + i, width - i));
        row_total += weight != 0 ? ssim : Vector<T>{};
        row_terms += weight;
      }
      total.add(row_total);
      terms.add(row_terms);
    });
    const Extremes<T>& extremes = has_mask ? of_kept : source.y_extremes();
    sums[number] = {total.total(), terms.total(), extremes.min(), extremes.max()};
  }
}

}  // namespace
}  // namespace DEVMETRICS_LEVEL

template <>
void ssim_tiles<DEVMETRICS_LEVEL::kLevel>(const SsimProblem& problem, int64_t begin, int64_t end,
                                          ImageSum* sums) {
  using namespace DEVMETRICS_LEVEL;
  specialised(problem, [&]<class T, int Count>() {
    if constexpr (Count > 0) {
      if (problem.spacing == kRgb) return sum_tiles<T, Count, kRgb>(problem, begin, end, sums);
    }
    const bool is_plain = problem.only_sums() && problem.depth.taps == 1;
    (is_plain ? sum_tiles<T, Count> : map_tiles<T, Count>)(problem, begin, end, sums);
  });
}

}  // namespace devmetrics::kernels::cpu
