// Two launches: the forward pass again, which writes each output's slopes, and then those filtered
// back to the pixels.
#include "kernels/cuda/pixel_source.cuh"

namespace devmetrics::kernels::cuda {
namespace {

/// Slopes depend on the centre, so all the tiles of a channel share one.
template <class T>
__device__ __forceinline__ Position middle_of_channel(const Tile<T>& tile,
                                                      const SsimProblem& problem) {
  return {tile.image, tile.channel, problem.depth.size / 2, problem.height.size / 2,
          problem.width.size / 2};
}

__device__ __forceinline__ int edge_factor(const SsimProblem& problem, const Position& at) {
  return problem.depth.edge_factor(at.slice) * problem.height.edge_factor(at.row) *
         problem.width.edge_factor(at.column);
}

template <class T, int Count, class Reader>
__global__ void __launch_bounds__(Tile<T>::kThreads, 2)
    slopes_kernel(const __grid_constant__ SsimGradientProblem problem, const Tiling<T> tiling,
                  Cell<T>* slopes) {
  const SsimProblem& forward = problem.forward;
  for (int64_t number = blockIdx.x; number < forward.batch * tiling.per_image();
       number += gridDim.x) {
    const Tile<T> tile = tiling.tile(number);
    PixelSource<T, Count, Reader> source(forward, tile, middle_of_channel(tile, forward));
    for_each_output<Count>(
        forward, tile, source, [&](const Position& at, const Moments<T>& moments) {
          const T upstream = ReadAs<T>::template at<T>(problem.upstream, at.in(problem.upstream));
          const T weight =
              upstream * static_cast<T>(is_kept(forward.mask, at) * edge_factor(forward, at));
          slopes[forward.index_of(at)] = {SsimTerms<T>(moments, source.constants()).slopes(weight)};
        });
  }
}

/// The Source of filter_tile that reads the slopes.
template <class T, int Count>
struct SlopeSource {
  const SsimProblem& backward;
  const Tile<T>& tile;
  const Cell<T>* slopes;

  __device__ __forceinline__ auto column(int index) const {
    const Axis& width = backward.width;
    const int64_t column = tile.left + index - width.padding;
    const int64_t slice_size = backward.height.size * width.size;
    const int64_t plane = (tile.image * backward.channels) + tile.channel;
    const Cell<T>* top =
        slopes + (plane * backward.depth.size * slice_size) + width.reflect(column);
    return [this, top, slice_size, is_zero = width.is_zero(column)](int i) {
      const int64_t row = tile.top + i - backward.height.padding;
      const Cell<T>* first = top + (backward.height.reflect(row) * backward.width.size);
      const auto at = [&](int64_t slice) -> Moments<T> {
        const Cell<T> cell = first[slice * slice_size];
        return is_zero || backward.height.is_zero(row) ? Cell<T>{} : cell;
      };
      return Count > 0 ? at(0) : through_depth(backward, tile.slice, Moments<T>{}, at);
    };
  }
};

template <class T, int Count, class Reader>
__global__ void __launch_bounds__(Tile<T>::kThreads, 2)
    gradient_kernel(const __grid_constant__ SsimGradientProblem problem, const Tiling<T> tiling,
                    const __grid_constant__ SsimProblem backward, const Cell<T>* slopes) {
  const SsimProblem& forward = problem.forward;
  const auto scale = static_cast<T>(forward.scale);
  const auto read = [](const View& view, const Position& at) {
    return Reader::template at<T>(view, at.in(view));
  };
  for (int64_t number = blockIdx.x; number < forward.batch * tiling.per_image();
       number += gridDim.x) {
    const Tile<T> tile = tiling.tile(number);
    const T centre = read(forward.y, middle_of_channel(tile, forward));
    SlopeSource<T, Count> source{backward, tile, slopes};
    for_each_output<Count>(backward, tile, source, [&](const Position& at, const Moments<T>& sums) {
      const auto [s, d] =
          PixelPair<T>::of(read(forward.x, at), read(forward.y, at), centre, scale).gradient(sums);
      const T factor = scale / static_cast<T>(edge_factor(forward, at));
      const int64_t index = backward.index_of(at);
      if (problem.x_gradient != nullptr)
        static_cast<T*>(problem.x_gradient)[index] = (s + d) * factor;
      if (problem.y_gradient != nullptr)
        static_cast<T*>(problem.y_gradient)[index] = (s - d) * factor;
    });
  }
}

}  // namespace

Error ssim_gradient(const SsimGradientProblem& problem, void* workspace, void* stream) {
  return specialised_for_training(problem.forward, [&]<class T, int Count, class Reader>() {
    auto* slopes = static_cast<Cell<T>*>(workspace);
    const SsimProblem backward = problem.forward.transposed();
    const Error error =
        launch_tiles<T>(slopes_kernel<T, Count, Reader>, problem.forward, stream, problem, slopes);
    if (error != nullptr) return error;
    return launch_tiles<T>(gradient_kernel<T, Count, Reader>, backward, stream, problem, backward,
                           slopes);
  });
}

}  // namespace devmetrics::kernels::cuda
