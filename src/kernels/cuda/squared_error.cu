#include "kernels/cuda/read.cuh"
#include "kernels/cuda/reduce.cuh"

namespace devmetrics::kernels::cuda {
namespace {

constexpr int kThreads = 256;
constexpr int kPerThread = 16;
constexpr int kTile = kThreads * kPerThread;

/// With OneRun, an image is its last dimension alone, and there is no mask.
template <class T, class Reader, bool OneRun>
__global__ void __launch_bounds__(kThreads, 2)
    squared_error_kernel(const __grid_constant__ SquaredErrorProblem problem, ImageSum* sums) {
  const int64_t size = problem.image_size();
  const int64_t per_image = ceil_div(size, kTile);
  for (int64_t number = blockIdx.x; number < problem.sizes[0] * per_image; number += gridDim.x) {
    const int64_t image = number / per_image;
    const int64_t first = (number % per_image * kTile) + thread_index();
    ThreadSum<double, T> share;
#pragma unroll(OneRun ? kPerThread : 1)
    for (int i = 0; i < kPerThread; ++i) {
      // Reading the last element again, instead of branching, lets all the loads start at once.
      const int64_t wanted = first + (i * kThreads);
      const int64_t element = smaller(wanted, size - 1);
      const Position at =
          OneRun ? Position{image, 0, 0, 0, element} : problem.position(image, element);
      const bool counts = wanted < size && (OneRun || is_kept(problem.mask, at));
      const T target = Reader::template at<T>(problem.y, at.in(problem.y));
      const T difference = Reader::template at<T>(problem.x, at.in(problem.x)) - target;
      double error = difference * static_cast<T>(counts);  // a NaN shows even where it is masked
      share.terms += counts;
      if constexpr (sizeof(T) == sizeof(double)) error *= problem.scale;
      share.sum += error * error;
      share.see(target);
    }
    if constexpr (sizeof(T) == sizeof(float)) share.sum = share.sum * problem.scale * problem.scale;
    share.template write_block_total<kThreads>(sums + number);
  }
}

}  // namespace

int64_t squared_error_tiles_per_image(const SquaredErrorProblem& problem) {
  return ceil_div(problem.image_size(), kTile);
}

Error squared_error(const SquaredErrorProblem& problem, ImageSum* tiles, void* stream) {
  const auto run = [&](auto kernel) {
    return launch(kernel, problem.sizes[0] * squared_error_tiles_per_image(problem), kThreads,
                  stream, problem, tiles);
  };
  const bool one_run = problem.mask.data == nullptr && !problem.y.luma.enabled &&
                       problem.image_size() == problem.sizes[kViewRank - 1];
  if (problem.in_double) {
    return run(one_run ? squared_error_kernel<double, ReadAny, true>
                       : squared_error_kernel<double, ReadAny, false>);
  }
  if (!one_run) return run(squared_error_kernel<float, ReadAny, false>);
  return with_reader(problem.x, problem.y, [&]<class Reader>(Reader) {
    return run(squared_error_kernel<float, Reader, true>);
  });
}

}  // namespace devmetrics::kernels::cuda
