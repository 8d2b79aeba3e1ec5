#include "kernels/cuda/chunks.cuh"
#include "kernels/cuda/reduce.cuh"

namespace devmetrics::kernels::cuda {
namespace {

/// Calls `read(image, first element, share)` for each tile of this block.
template <class T, class Read>
__device__ __forceinline__ void sum_error_tiles(const SquaredErrorProblem& problem, ImageSum* sums,
                                                Read read) {
  const int64_t per_image = ceil_div(problem.image_size(), kTile);
  for (int64_t tile = blockIdx.x; tile < problem.sizes[0] * per_image; tile += gridDim.x) {
    ThreadSum<double, T> share;
    read(tile / per_image, tile % per_image * kTile, share);
    if constexpr (sizeof(T) == sizeof(float)) share.sum = share.sum * problem.scale * problem.scale;
    share.template write_block_total<kThreads>(sums + tile);
  }
}

/// The square of a float cannot leave the range of a double, so floats are scaled once, at the end.
template <class T>
__device__ __forceinline__ double squared(T difference, double scale) {
  const double error = sizeof(T) == sizeof(double) ? difference * scale : difference;
  return error * error;
}

/// For images that are their last dimension alone, with no mask.
template <class T, class Reader>
__global__ void __launch_bounds__(kThreads, kBlocks<Reader>)
    dense_error_kernel(const __grid_constant__ SquaredErrorProblem problem, ImageSum* sums) {
  sum_error_tiles<T>(problem, sums, [&](int64_t image, int64_t first, ThreadSum<double, T>& share) {
    const auto count = static_cast<int>(smaller<int64_t>(problem.image_size() - first, kTile));
    const Position start{image, 0, 0, 0, first};
    // A target paired with itself adds no error, and is within the targets' range.
    const T padding = Reader::template at<T>(problem.y, start.in(problem.y));
    for_each_chunk<kChunk<Reader>>(count, kThreads, [&]<int Size>(const Chunk<Size>& chunk) {
      T x[Size];
      T y[Size];
      chunk.read(Reader(), problem.x, start.in(problem.x), problem.x.strides[4], padding, x);
      chunk.read(Reader(), problem.y, start.in(problem.y), problem.y.strides[4], padding, y);
#pragma unroll
      for (int slot = 0; slot < Size; ++slot) {
        share.sum += squared<T>(x[slot] - y[slot], problem.scale);
        share.see(y[slot]);
      }
    });
    if (thread_index() == 0) share.terms = count;
  });
}

template <class T>
__global__ void __launch_bounds__(kThreads, 4)
    general_error_kernel(const __grid_constant__ SquaredErrorProblem problem, ImageSum* sums) {
  sum_error_tiles<T>(problem, sums, [&](int64_t image, int64_t first, ThreadSum<double, T>& share) {
    const int64_t end = smaller(first + kTile, problem.image_size());
#pragma unroll 1
    for (int64_t element = first + thread_index(); element < end; element += kThreads) {
      const Position at = problem.position(image, element);
      if (!is_kept(problem.mask, at)) continue;
      const T target = ReadAny::at<T>(problem.y, at.in(problem.y));
      const T difference = ReadAny::at<T>(problem.x, at.in(problem.x)) - target;
      share.sum += squared<T>(difference, problem.scale);
      ++share.terms;
      share.see(target);
    }
  });
}

}  // namespace

int64_t squared_error_tiles_per_image(const SquaredErrorProblem& problem) {
  return ceil_div(problem.image_size(), kTile);
}

Error squared_error(const SquaredErrorProblem& problem, ImageSum* tiles, void* stream) {
  const auto run = [&]<auto Kernel>() {
    return launch<Kernel>(problem.sizes[0] * squared_error_tiles_per_image(problem), kThreads,
                          stream, problem, tiles);
  };
  const bool is_dense = problem.mask.data == nullptr && !problem.y.luma.enabled &&
                        problem.image_size() == problem.sizes[kViewRank - 1];
  if (problem.in_double) {
    return is_dense ? run.template operator()<dense_error_kernel<double, ReadAny>>()
                    : run.template operator()<general_error_kernel<double>>();
  }
  if (!is_dense) return run.template operator()<general_error_kernel<float>>();
  return with_reader(problem.x, problem.y, [&]<class Reader>(Reader) {
    return run.template operator()<dense_error_kernel<float, Reader>>();
  });
}

}  // namespace devmetrics::kernels::cuda
