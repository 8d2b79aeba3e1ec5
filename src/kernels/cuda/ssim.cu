#include <type_traits>

#include "kernels/cuda/pixel_source.cuh"

namespace devmetrics::kernels::cuda {
namespace {

template <class T, class Index>
__device__ __forceinline__ Position middle_of(const TileColumn<Index>& own,
                                              const SsimProblem& problem) {
  const auto last_row = static_cast<Index>(problem.height.size - 1);
  return own.at(smaller<Index>(own.top + (Tile<T>::kHeight / 2), last_row), own.middle);
}

/// What the thread with a run's first column tells the threads that score the run.
struct RunStart {
  float s_offset;
  int rows;
  int columns;  ///< From there to the end of the row.
};

/// For a square window on 2-D images with no mask and no map: the moments stay in registers.
template <int Count, class Reader>
__global__ void __launch_bounds__(Tile<float>::kThreads, kFilterBlocks<Count>)
    sum_kernel(const __grid_constant__ Filter<float, Count> filter, ImageSum* sums) {
  using Shape = Tile<float>;
  __shared__ RunStart starts[Shape::kThreads];
  for_each_tile(filter, [&](int tile, const TileColumn<int>& own) {
    PixelSource<float, Count, Reader> source(filter, own, middle_of<float>(own, filter.problem));
    Moments<float> run[Shape::kRun] = {};
    SsimConstants<float> constants = source.constants();
    starts[thread_index()] = {constants.s_offset, own.rows,
                              static_cast<int>(filter.problem.width.outputs()) - own.column};
    filter_tile(filter, source, run);

    const RunStart start = starts[Shape::run_column()];
    constants.s_offset = start.s_offset;
    auto& share = source.share;
    share.terms = Shape::run_row() < start.rows ? smaller(start.columns, +Shape::kRun) : 0;
    float half_losses = 0;
#pragma unroll
    for (int i = 0; i < Shape::kRun; ++i) {
      const float half_loss = Terms<float>(run[i], constants).half_loss(QuickInverse());
      if (i < share.terms) half_losses += half_loss;
    }
    share.sum = static_cast<float>(share.terms) - (2 * half_losses);
    share.template write_block_total<Shape::kThreads>(sums + tile);
  });
}

/// Shows `share` the targets that the mask keeps in this thread's column, and returns one of them,
/// the same for the whole block, to centre on. A pixel under the mask may hold anything.
template <class T, class Reader, class Index>
__device__ __forceinline__ T see_kept_targets(const SsimProblem& problem,
                                              const TileColumn<Index>& own,
                                              ThreadSum<T, T>& share) {
  __shared__ T least[Tile<T>::kThreads];
  const KeptColumn<Index> kept(problem.mask, own);
  const typename Reader::template Column<T, Index> targets(problem.y,
                                                           problem.centre_of(own.start()));
#pragma unroll 4
  for (Index row = 0; row < own.rows; ++row) {
    if (kept[row]) share.see(targets[row]);
  }
  least[thread_index()] = share.y_min;
  __syncthreads();
  T centre = least[0];
  for (int i = 1; i < Tile<T>::kThreads && centre - centre != 0; ++i) centre = least[i];
  return centre - centre == 0 ? centre : 0;
}

template <class T, int Count, class Reader>
__global__ void __launch_bounds__(Tile<T>::kThreads, kFilterBlocks<Count>)
    map_kernel(const __grid_constant__ Filter<T, Count> filter, ImageSum* sums) {
  using Index = IndexFor<Count>;
  const SsimProblem& problem = filter.problem;
  for_each_tile(filter, [&](Index tile, const TileColumn<Index>& own) {
    const bool has_mask = problem.mask.data != nullptr;
    ThreadSum<T, T> of_kept;
    const T centre =
        has_mask ? see_kept_targets<T, Reader>(problem, own, of_kept)
                 : Reader::template at<T>(problem.y, middle_of<T>(own, problem).in(problem.y));
    PixelSource<T, Count, Reader> source(filter, own, centre);
    const KeptColumn<Index> kept(problem.mask, own);
    const OutputColumn<T, Index> map(problem.map, problem, own);
    for_each_output(
        filter, own, source, [&](Index row) { return kept[row]; },
        [&](Index row, const Moments<T>& moments, bool counts) {
          const T half_loss = Terms<T>(moments, source.constants()).half_loss(QuickInverse());
          const T ssim = larger<T>(1 - (2 * half_loss), -1);
          source.share.sum += counts ? ssim : 0;
          source.share.terms += counts;
          if (problem.map != nullptr) map[row] = ssim;
        });
    if (has_mask) {
      source.share.y_min = of_kept.y_min;
      source.share.y_max = of_kept.y_max;
    }
    source.share.template write_block_total<Tile<T>::kThreads>(sums + tile);
  });
}

}  // namespace

int64_t ssim_tiles_per_image(const SsimProblem& problem) {
  return problem.in_double ? Tiling<double>(problem).per_image()
                           : Tiling<float>(problem).per_image();
}

Error ssim(const SsimProblem& problem, ImageSum* tiles, void* stream) {
  const int window = unrollable_window(problem);
  return with_reader(problem.x, problem.y, [&]<class Reader>(Reader) {
    if constexpr (!std::is_same_v<Reader, ReadAny>) {
      if (problem.only_sums() && window == 11)
        return launch_filter<float, 11, sum_kernel<11, Reader>>(problem, stream, tiles);
      if (problem.only_sums() && window == 7)
        return launch_filter<float, 7, sum_kernel<7, Reader>>(problem, stream, tiles);
    }
    return specialised_for_training(problem, window, [&]<class T, int Count, class Any>() {
      return launch_filter<T, Count, map_kernel<T, Count, Any>>(problem, stream, tiles);
    });
  });
}

}  // namespace devmetrics::kernels::cuda
