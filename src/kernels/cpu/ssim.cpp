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

/// ScoreSink for the outputs that a mask keeps.
template <class T>
struct MaskedSink {
  SsimConstants<Vector<T>> constants;
  const uint8_t* kept;  ///< The tile's mask, with zeros beyond its width.
  int pitch;
  DoubleSum* total;
  Vector<T> recent{};

  DEVMETRICS_INLINE void take(int row, int column, const Moments<Vector<T>>& moments) {
    const Vector<T> ssim = SsimTerms<Vector<T>, Lanewise>(moments, constants).ssim();
    recent += load_integers<uint8_t>(kept + (row * pitch) + column) != 0 ? ssim : Vector<T>{};
  }

  DEVMETRICS_INLINE void flush() {
    total->add(recent);
    recent = Vector<T>{};
  }
};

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

/// Copies a tile's mask into rows of `pitch` bytes, and returns how many outputs it keeps.
int64_t copy_mask(const View& mask, const SsimTile& tile, int pitch, uint8_t* out) {
  const int64_t step = mask.strides[kViewRank - 1];
  const int width = tile.columns.size;
  const uint8_t* row = static_cast<const uint8_t*>(mask.data) + tile.position(0, 0).in(mask);
  __builtin_memset(out, 0, int64_t{pitch} * tile.rows.size);
  for (int i = 0; i < tile.rows.size; ++i, row += mask.strides[3]) {
    for (int j = 0; j < width * step; j += kCacheLine)
      __builtin_prefetch(row + (8 * mask.strides[3]) + j);
    uint8_t* __restrict const own = out + (int64_t{i} * pitch);
    for (int j = 0; j < width; ++j) own[j] = row[j * step] != 0 ? 1 : 0;
  }
  int kept = 0;
  for (int i = 0; i < pitch * tile.rows.size; ++i) kept += out[i];
  return kept;
}

/// Those of the targets at the centres of the windows that are kept.
Extremes<float> kept_extremes(const SsimProblem& problem, const SsimTile& tile, const uint8_t* kept,
                              int pitch, float* scratch) {
  const int width = tile.columns.size;
  Extremes<float> extremes;
  for (int row = 0; row < tile.rows.size; ++row, kept += pitch) {
    const float* targets =
        read_run(problem.y, problem.centre_of(tile.position(0, row)).in(problem.y), width, scratch);
    for (int i = 0; i < width; i += kLanes<float>)
      extremes.see_where(load_floats(kept + i), load_first(targets + i, width - i));
  }
  return extremes;
}

/// sum_tiles for images with a mask.
template <int Count>
void sum_masked_tiles(const SsimProblem& problem, int64_t begin, int64_t end, ImageSum* sums) {
  const SsimTiling tiling(problem);
  const int pitch = tiling.columns.step;
  PixelSource<float> source(problem, pitch);
  WindowFilter<float, Count> filter(problem, pitch);
  const Buffer<uint8_t> kept(int64_t{pitch} * tiling.rows.step);
  const Buffer<float> scratch(pitch);
  for (int64_t number = begin; number < end; ++number) {
    const SsimTile tile = tiling.tile(number);
    const int64_t terms = copy_mask(problem.mask, tile, pitch, kept.data());
    sums[number] = ImageSum::empty();
    // A pixel under the mask may hold anything, so it cannot be the centre.
    Position centre{};
    if (terms == 0 || !find_kept(problem.mask, tile, centre)) continue;
    source.start(tile, problem.centre_of(centre));
    DoubleSum total;
    MaskedSink<float> sink{source.constants(), kept.data(), pitch, &total};
    filter.run(tile.rows.size, tile.columns.size, source, sink);
    const Extremes<float> extremes =
        kept_extremes(problem, tile, kept.data(), pitch, scratch.data());
    sums[number] = {total.total(), static_cast<double>(terms), extremes.min(), extremes.max()};
  }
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
      if (problem.mask.data != nullptr && problem.map == nullptr && problem.depth.size == 1 &&
          problem.depth.taps == 1)
        return sum_masked_tiles<Count>(problem, begin, end, sums);
    }
    const bool is_plain = problem.only_sums() && problem.depth.taps == 1;
    (is_plain ? sum_tiles<T, Count> : map_tiles<T, Count>)(problem, begin, end, sums);
  });
}

}  // namespace devmetrics::kernels::cpu
