// A tile of pixels at a time: the forward pass again for the outputs that it reaches, then their
// slopes filtered back. Nothing is kept from the forward pass, and nothing image-sized is
// allocated.
#include "kernels/cpu/pixel_source.h"
#include "kernels/cpu/slope_source.h"
#include "kernels/cpu/volume_filter.h"

namespace devmetrics::kernels::cpu {
namespace DEVMETRICS_LEVEL {
namespace {

template <class T, int Count>
class TileGradient {
 public:
  TileGradient(const SsimGradientProblem& problem, const SsimTiling& tiling)
      : problem_(problem),
        forward_(problem.forward),
        backward_(forward_.transposed()),
        widest_(static_cast<int>(round_up(
            larger(SlopeSource<T>::reach(backward_.width, tiling.columns), tiling.columns.step),
            kLanes<T>))),
        pixels_(forward_, widest_),
        slopes_(backward_, tiling),
        filter_(forward_,
                larger(SlopeSource<T>::reach(backward_.height, tiling.rows), tiling.rows.step),
                widest_),
        scratch_(3 * int64_t{widest_}) {
    __builtin_memset(scratch_.data(), 0, 3 * widest_ * sizeof(T));
  }

  void run(const SsimTile& tile) {
    const SsimTile outputs = slopes_.start(tile);
    pixels_.start(outputs);
    filter_.run(outputs, pixels_, [&](int slice, int row, const Filtered* moments) {
      find_slopes(outputs, slice, row, moments);
    });
    filter_.run(tile, slopes_, [&](int slice, int row, const Filtered* slopes) {
      write_gradients(tile.position(slice, row), tile.columns.size, slopes);
    });
  }

 private:
  using Filtered = Moments<Vector<T>>;

  T* scratch(int which) const { return scratch_.data() + (which * widest_); }

  /// Each position's product of edge factors, times `gain`; or `gain` over that product.
  void edge_factors(const Position& start, int width, T gain, bool inverted, T* out) const {
    const auto factor = [&](const Axis& axis, int64_t at) -> T {
      return axis.edge_factor(at) == 1 ? 1 : inverted ? 0.5 : 2;
    };
    const T of_row =
        gain * factor(forward_.depth, start.slice) * factor(forward_.height, start.row);
    for (int i = 0; i < width; i += kLanes<T>) store(out + i, broadcast(of_row));
    out[0] = of_row * factor(forward_.width, start.column);
    out[width - 1] = of_row * factor(forward_.width, start.column + width - 1);
  }

  void find_slopes(const SsimTile& outputs, int slice, int row, const Filtered* moments) {
    const Position start = outputs.position(slice, row);
    const int width = outputs.columns.size;
    T* weights = scratch(0);
    edge_factors(start, width, 1, /*inverted=*/false, weights);
    const auto weigh_by = [&](const T* values) {
      for (int i = 0; i < width; i += kLanes<T>) {
        store(weights + i, load(weights + i) * load_first(values + i, width - i));
      }
    };
    weigh_by(read_run(problem_.upstream, start.in(problem_.upstream), width, scratch(1)));
    if (forward_.mask.data != nullptr) {
      weigh_by(read_mask(forward_.mask, start.in(forward_.mask), width, scratch(1)));
    }
    const SsimConstants<Vector<T>> constants = pixels_.constants();
    for (int i = 0; i < width; i += kLanes<T>) {
      slopes_.put(slice, row, i,
                  SsimTerms<Vector<T>, Lanewise>(*moments++, constants).slopes(load(weights + i)));
    }
  }

  void write_gradients(const Position& start, int width, const Filtered* slopes) const {
    const T scale = static_cast<T>(forward_.scale);
    const T centre = pixels_.centre();
    edge_factors(start, width, scale, /*inverted=*/true, scratch(0));
    const T* x = read_run(forward_.x, start.in(forward_.x), width, scratch(1));
    const T* y = read_run(forward_.y, start.in(forward_.y), width, scratch(2));
    T* x_gradient = static_cast<T*>(problem_.x_gradient);
    T* y_gradient = static_cast<T*>(problem_.y_gradient);
    const int64_t offset = backward_.index_of(start);
    for (int i = 0; i < width; i += kLanes<T>) {
      const int left = width - i;
      const auto [s, d] =
          PixelPair<Vector<T>>::of(load_first(x + i, left), load_first(y + i, left), centre, scale)
              .gradient(*slopes++);
      const Vector<T> factor = load(scratch(0) + i);
      if (x_gradient != nullptr) store_first(x_gradient + offset + i, (s + d) * factor, left);
      if (y_gradient != nullptr) store_first(y_gradient + offset + i, (s - d) * factor, left);
    }
  }

  const SsimGradientProblem& problem_;
  const SsimProblem& forward_;
  SsimProblem backward_;
  int widest_;
  PixelSource<T> pixels_;
  SlopeSource<T> slopes_;
  VolumeFilter<T, Count> filter_;
  Buffer<T> scratch_;
};

}  // namespace
}  // namespace DEVMETRICS_LEVEL

template <>
void ssim_gradient_tiles<DEVMETRICS_LEVEL::kLevel>(const SsimGradientProblem& problem,
                                                   int64_t begin, int64_t end) {
  DEVMETRICS_LEVEL::specialised(problem.forward, [&]<class T, int Count>() {
    const SsimTiling tiling(problem);
    DEVMETRICS_LEVEL::TileGradient<T, Count> gradient(problem, tiling);
    for (int64_t number = begin; number < end; ++number) gradient.run(tiling.tile(number));
  });
}

}  // namespace devmetrics::kernels::cpu
