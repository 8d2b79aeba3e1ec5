// Two launches: the forward pass again, which writes each output's slopes, and then those filtered
// back to the pixels.
#include "kernels/cuda/pixel_source.cuh"

namespace devmetrics::kernels::cuda {
namespace {

/// Slopes depend on the centre, so all the tiles of a channel share one.
template <class Index>
__device__ __forceinline__ Position middle_of_channel(const TileColumn<Index>& own,
                                                      const SsimProblem& forward) {
  return {own.image, own.channel, forward.depth.size / 2, forward.height.size / 2,
          forward.width.size / 2};
}

/// For each row of a thread's column: `base`, times `step` for each axis on whose edge it lies. See
/// Axis::transposed.
template <class T, class Index>
class EdgeFactors {
 public:
  __device__ __forceinline__ EdgeFactors(const SsimProblem& problem, const TileColumn<Index>& own,
                                         T base, T step)
      : first_edge_(problem.height.is_mirror_edge(0) ? -own.top : -1),
        last_edge_(problem.height.is_mirror_edge(0)
                       ? static_cast<Index>(problem.height.size - 1) - own.top
                       : -1),
        inside_(base * (problem.depth.is_mirror_edge<Index>(own.slice) ? step : 1) *
                (problem.width.is_mirror_edge<Index>(own.column) ? step : 1)),
        on_edge_(inside_ * step) {}

  __device__ __forceinline__ T operator[](Index row) const {
    return row == first_edge_ || row == last_edge_ ? on_edge_ : inside_;
  }

 private:
  Index first_edge_;
  Index last_edge_;
  T inside_;
  T on_edge_;
};

template <class T, int Count, class Reader>
__global__ void __launch_bounds__(Tile<T>::kThreads, kFilterBlocks<Count>)
    slopes_kernel(const __grid_constant__ Filter<T, Count> filter,
                  const __grid_constant__ View upstream, void* slopes) {
  using Index = IndexFor<Count>;
  const SsimProblem& forward = filter.problem;
  for_each_tile(filter, [&](Index /*tile*/, const TileColumn<Index>& own) {
    PixelSource<T, Count, Reader> source(filter, own, middle_of_channel(own, forward));
    const typename ReadAs<T>::template Column<T, Index> weights(upstream, own.start());
    const KeptColumn<Index> kept(forward.mask, own);
    const EdgeFactors<T, Index> factors(forward, own, 1, 2);
    const OutputColumn<Cell<T>, Index> out(slopes, forward, own);
    for_each_output(
        filter, own, source, [&](Index row) { return weights[row] * static_cast<T>(kept[row]); },
        [&](Index row, const Moments<T>& moments, T weight) {
          out[row] = {
              Terms<T>(moments, source.constants()).slopes(weight * factors[row], QuickInverse())};
        });
  });
}

/// The Source of filter_tile that reads the slopes.
template <class T, int Count>
struct SlopeSource {
  using Index = IndexFor<Count>;

  const Filter<T, Count>& filter;
  const TileColumn<Index>& own;
  const Cell<T>* slopes;

  __device__ __forceinline__ auto column(int tap) const {
    const Axis& height = filter.problem.height;
    const Axis& width = filter.problem.width;
    const Index column = own.column + tap - width.padding;
    const int64_t slice_size = height.size * width.size;
    const int64_t plane = (own.image * filter.problem.channels) + own.channel;
    const Cell<T>* top =
        slopes + (plane * filter.problem.depth.size * slice_size) + width.reflect<Index>(column);
    const Index first_row = own.top - height.padding;
    const auto row_at = [&height, top, first_row,
                         pitch = static_cast<Index>(width.size * sizeof(Cell<T>))](int i) {
      return stepped(top, height.reflect<Index>(first_row + i), pitch);
    };
    if constexpr (Count > 0) {
      return [row_at, zeros = zero_rows(filter.problem, first_row, column)](int i) -> Moments<T> {
        // It reads the mirror image of a zero all the same: a branch would hold up the next loads.
        const Cell<T> cell = *row_at(i);
        const bool is_zero = (zeros >> i & 1) != 0;
        return {is_zero ? 0 : cell.s, is_zero ? 0 : cell.d, is_zero ? 0 : cell.ss,
                is_zero ? 0 : cell.dd};
      };
    } else {
      return [=, this, &height, &width](int i) {
        if (width.is_zero(column) || height.is_zero(first_row + i)) return Moments<T>{};
        return through_depth(filter, own.slice, Moments<T>{}, [&](int64_t slice) -> Moments<T> {
          return Cell<T>(row_at(i)[slice * slice_size]);
        });
      };
    }
  }
};

/// The filter is the transposed one, so its outputs are the pixels.
template <class T, int Count, class Reader>
__global__ void __launch_bounds__(Tile<T>::kThreads, kFilterBlocks<Count>)
    gradient_kernel(const __grid_constant__ Filter<T, Count> filter,
                    const __grid_constant__ SsimGradientProblem problem, const void* slopes) {
  using Index = IndexFor<Count>;
  using Column = typename Reader::template Column<T, Index>;
  struct Pixel {
    T x;
    T y;
  };
  const SsimProblem& forward = problem.forward;
  const auto scale = static_cast<T>(forward.scale);
  for_each_tile(filter, [&](Index /*tile*/, const TileColumn<Index>& own) {
    const T centre =
        Reader::template at<T>(forward.y, middle_of_channel(own, forward).in(forward.y));
    SlopeSource<T, Count> source{filter, own, static_cast<const Cell<T>*>(slopes)};
    const Column x(forward.x, own.start());
    const Column y(forward.y, own.start());
    const EdgeFactors<T, Index> factors(forward, own, static_cast<T>(forward.scale * problem.gain),
                                        0.5);
    const OutputColumn<T, Index> of_x(problem.x_gradient, filter.problem, own);
    const OutputColumn<T, Index> of_y(problem.y_gradient, filter.problem, own);
    for_each_output(
        filter, own, source, [&](Index row) { return Pixel{x[row], y[row]}; },
        [&](Index row, const Moments<T>& sums, Pixel pixel) {
          const auto [s, d] = PixelPair<T>::of(pixel.x, pixel.y, centre, scale).gradient(sums);
          if (problem.x_gradient != nullptr) of_x[row] = (s + d) * factors[row];
          if (problem.y_gradient != nullptr) of_y[row] = (s - d) * factors[row];
        });
  });
}

}  // namespace

Error ssim_gradient(const SsimGradientProblem& problem, void* workspace, void* stream) {
  const SsimProblem& forward = problem.forward;
  const int window = has_short_rows(problem.upstream) ? unrollable_window(forward) : 0;
  return specialised_for_training(forward, window, [&]<class T, int Count, class Reader>() {
    const Error error = launch_filter<T, Count, slopes_kernel<T, Count, Reader>>(
        forward, stream, problem.upstream, workspace);
    if (error != nullptr) return error;
    SsimGradientProblem on_device = problem;
    on_device.forward.taps = nullptr;
    return launch_filter<T, Count, gradient_kernel<T, Count, Reader>>(forward.transposed(), stream,
                                                                      on_device, workspace);
  });
}

}  // namespace devmetrics::kernels::cuda
