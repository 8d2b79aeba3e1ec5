#include <type_traits>

#include "kernels/cuda/pixel_source.cuh"

namespace devmetrics::kernels::cuda {
namespace {

/// With a Count, the window is that square and the images are 2-D.
template <class T, int Count, class Reader>
__global__ void __launch_bounds__(Tile<T>::kThreads, Count > 0 ? 4 : 2)
    ssim_kernel(const __grid_constant__ SsimProblem problem, const Tiling<T> tiling,
                ImageSum* sums) {
  using Shape = Tile<T>;
  const int64_t tiles = problem.batch * tiling.per_image();
  for (int64_t number = blockIdx.x; number < tiles; number += gridDim.x) {
    const Shape tile = tiling.tile(number);
    ThreadSum<T, T> share;
    PixelSource<T, Count, Reader> source(problem, tile, share);
    Moments<T> run[Shape::kRun] = {};
    filter_tile<Count>(problem, source, run);

    const bool has_row = tile.top + Shape::run_row() < problem.height.outputs();
    const int64_t columns_left = problem.width.outputs() - tile.left - Shape::run_column();
    const int outputs = has_row ? static_cast<int>(smaller<int64_t>(columns_left, Shape::kRun)) : 0;
#pragma unroll
    for (int i = 0; i < Shape::kRun; ++i) {
      const T ssim = ssim_of(run[i], source.s_offset(), static_cast<T>(problem.c1),
                             static_cast<T>(problem.c2));
      share.sum += i < outputs ? ssim : 0;
    }
    share.template write_block_total<Shape::kThreads>(sums + number);
  }
}

template <class T, int Count, class Reader>
Error launch_ssim(const SsimProblem& problem, ImageSum* sums, void* stream) {
  const Tiling<T> tiling(problem);
  return launch(ssim_kernel<T, Count, Reader>, problem.batch * tiling.per_image(),
                Tile<T>::kThreads, stream, problem, tiling, sums);
}

}  // namespace

int64_t ssim_tiles_per_image(const SsimProblem& problem) {
  return problem.in_double ? Tiling<double>(problem).per_image()
                           : Tiling<float>(problem).per_image();
}

Error ssim(const SsimProblem& problem, ImageSum* tiles, void* stream) {
  if (problem.in_double) return launch_ssim<double, 0, ReadAny>(problem, tiles, stream);
  const bool is_square = problem.depth.size == 1 && problem.height.taps == problem.width.taps;
  const int square = is_square ? problem.width.taps : 0;
  return with_reader(problem.x, problem.y, [&]<class Reader>(Reader) {
    if constexpr (!std::is_same_v<Reader, ReadAny>) {
      if (square == 11) return launch_ssim<float, 11, Reader>(problem, tiles, stream);
      if (square == 7) return launch_ssim<float, 7, Reader>(problem, tiles, stream);
    }
    return launch_ssim<float, 0, ReadAny>(problem, tiles, stream);
  });
}

}  // namespace devmetrics::kernels::cuda
