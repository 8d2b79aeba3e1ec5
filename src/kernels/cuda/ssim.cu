#include <type_traits>

#include "kernels/cuda/pixel_source.cuh"

namespace devmetrics::kernels::cuda {
namespace {

template <class T>
__device__ __forceinline__ Position middle_of(const Tile<T>& tile, const SsimProblem& problem) {
  return {tile.image, tile.channel, tile.slice,
          smaller(tile.top + (Tile<T>::kHeight / 2), problem.height.size - 1),
          smaller(tile.left + (Tile<T>::kWidth / 2), problem.width.size - 1)};
}

/// For a square window on 2-D images with no mask and no map: the moments stay in registers.
template <int Count, class Reader>
__global__ void __launch_bounds__(Tile<float>::kThreads, 4)
    sum_kernel(const __grid_constant__ SsimProblem problem, const Tiling<float> tiling,
               ImageSum* sums) {
  using Shape = Tile<float>;
  for (int64_t number = blockIdx.x; number < problem.batch * tiling.per_image();
       number += gridDim.x) {
    const Shape tile = tiling.tile(number);
    PixelSource<float, Count, Reader> source(problem, tile, middle_of(tile, problem));
    Moments<float> run[Shape::kRun] = {};
    filter_tile<Count>(problem, source, run);

    const bool has_row = tile.top + Shape::run_row() < problem.height.outputs();
    const int64_t columns_left = problem.width.outputs() - tile.left - Shape::run_column();
    auto& share = source.share;
    share.terms =
        has_row ? static_cast<int>(larger<int64_t>(smaller<int64_t>(columns_left, Shape::kRun), 0))
                : 0;
#pragma unroll
    for (int i = 0; i < Shape::kRun; ++i) {
      const float ssim = SsimTerms<float>(run[i], source.constants()).ssim();
      share.sum += i < share.terms ? ssim : 0;
    }
    share.template write_block_total<Shape::kThreads>(sums + number);
  }
}

template <class T, int Count, class Reader>
__global__ void __launch_bounds__(Tile<T>::kThreads, 2)
    map_kernel(const __grid_constant__ SsimProblem problem, const Tiling<T> tiling,
               ImageSum* sums) {
  for (int64_t number = blockIdx.x; number < problem.batch * tiling.per_image();
       number += gridDim.x) {
    const Tile<T> tile = tiling.tile(number);
    PixelSource<T, Count, Reader> source(problem, tile, middle_of(tile, problem));
    for_each_output<Count>(
        problem, tile, source, [&](const Position& at, const Moments<T>& moments) {
          const T ssim = SsimTerms<T>(moments, source.constants()).ssim();
          const bool counts = is_kept(problem.mask, at);
          source.share.sum += ssim * static_cast<T>(counts);  // a NaN shows even where it is masked
          source.share.terms += counts;
          if (problem.map != nullptr) static_cast<T*>(problem.map)[problem.index_of(at)] = ssim;
        });
    source.share.template write_block_total<Tile<T>::kThreads>(sums + number);
  }
}

}  // namespace

int64_t ssim_tiles_per_image(const SsimProblem& problem) {
  return problem.in_double ? Tiling<double>(problem).per_image()
                           : Tiling<float>(problem).per_image();
}

Error ssim(const SsimProblem& problem, ImageSum* tiles, void* stream) {
  const int square = problem.only_sums() && !problem.in_double ? problem.square_window() : 0;
  return with_reader(problem.x, problem.y, [&]<class Reader>(Reader) {
    if constexpr (!std::is_same_v<Reader, ReadAny>) {
      if (square == 11 || square == 7) {
        return launch_tiles<float>(square == 11 ? sum_kernel<11, Reader> : sum_kernel<7, Reader>,
                                   problem, stream, problem, tiles);
      }
    }
    return specialised_for_training(problem, [&]<class T, int Count, class Any>() {
      return launch_tiles<T>(map_kernel<T, Count, Any>, problem, stream, problem, tiles);
    });
  });
}

}  // namespace devmetrics::kernels::cuda
