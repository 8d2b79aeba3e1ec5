#include "kernels/cpu/pixel_source.h"
#include "kernels/cpu/tiles.h"
#include "kernels/cpu/window_filter.h"

namespace devmetrics::kernels::cpu {
namespace DEVMETRICS_LEVEL {
namespace {

/// Sums SSIM over a tile: a few rows in T, and those in double.
template <class T>
struct ScoreSink {
  Vector<T> s_offset;
  Vector<T> c1;
  Vector<T> c2;
  int width;
  Vector<T> recent{};
  DoubleSum* total;

  DEVMETRICS_INLINE void select(int /*slice*/) const {}

  DEVMETRICS_INLINE void take(int /*row*/, int column, const Moments<Vector<T>>& moments) {
    const Vector<T> ssim = ssim_of<Lanewise>(moments, s_offset, c1, c2);
    recent += first_lanes<T>(ssim, width - column);
  }

  DEVMETRICS_INLINE void flush() {
    total->add(recent);
    recent = Vector<T>{};
  }
};

template <class T, int Count>
class TileScorer {
 public:
  TileScorer(const SsimProblem& problem, const SsimTiling& tiling)
      : source_(problem, tiling.columns.step),
        filter_(problem, tiling.rows.step, tiling.columns.step),
        c1_(static_cast<T>(problem.c1)),
        c2_(static_cast<T>(problem.c2)) {}

  ImageSum score(const SsimTile& tile) {
    source_.start(tile);
    DoubleSum total;
    ScoreSink<T> sink{.s_offset = broadcast(source_.s_offset()),
                      .c1 = broadcast(c1_),
                      .c2 = broadcast(c2_),
                      .width = tile.columns.size,
                      .total = &total};
    filter_.run(tile.slices.size, tile.rows.size, tile.columns.size, source_, sink);
    return {total.total(), source_.y_extremes().min(), source_.y_extremes().max()};
  }

 private:
  PixelSource<T> source_;
  VolumeFilter<T, Count> filter_;
  T c1_;
  T c2_;
};

template <class T, int Count>
void score_tiles(const SsimProblem& problem, int64_t begin, int64_t end, ImageSum* sums) {
  const SsimTiling tiling(problem);
  TileScorer<T, Count> scorer(problem, tiling);
  for (int64_t number = begin; number < end; ++number) {
    sums[number] = scorer.score(tiling.tile(number));
  }
}

}  // namespace
}  // namespace DEVMETRICS_LEVEL

template <>
void ssim_tiles<DEVMETRICS_LEVEL::kLevel>(const SsimProblem& problem, int64_t begin, int64_t end,
                                          ImageSum* sums) {
  using DEVMETRICS_LEVEL::score_tiles;
  const int square = problem.height.taps == problem.width.taps ? problem.width.taps : 0;
  if (problem.in_double) {
    (square == 11 ? score_tiles<double, 11> : score_tiles<double, 0>)(problem, begin, end, sums);
  } else if (square == 7) {
    score_tiles<float, 7>(problem, begin, end, sums);
  } else {
    (square == 11 ? score_tiles<float, 11> : score_tiles<float, 0>)(problem, begin, end, sums);
  }
}

}  // namespace devmetrics::kernels::cpu
