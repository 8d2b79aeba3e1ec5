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
    if constexpr (Count > 0) {
      if (is_usual(problem_)) return run_usual(tile, outputs);
    }
    filter_.run(outputs, pixels_, [&](int slice, int row, const Filtered* moments) {
      find_slopes(outputs, slice, row, moments);
    });
    filter_.run(tile, slopes_, [&](int slice, int row, const Filtered* slopes) {
      write_gradients(tile.position(slice, row), tile.columns.size, slopes);
    });
  }

 private:
  using Filtered = Moments<Vector<T>>;

  /// Takes the moments of the outputs to their slopes.
  struct SlopeSink {
    SsimConstants<Vector<T>> constants;
    const SlopeSource<T>* slopes;
    const T* of_columns;  ///< The upstream gradient, times each column's edge factor.
    const Axis* height;
    int64_t first_row;

    DEVMETRICS_INLINE void take(int row, int column, const Filtered& moments) const {
      const Vector<T> weight =
          load(of_columns + column) * static_cast<T>(height->edge_factor(first_row + row));
      slopes->put(0, row, column,
                  SsimTerms<Vector<T>, Lanewise>(moments, constants).slopes(weight));
    }
    DEVMETRICS_INLINE void flush() const {}
  };

  /// Takes the slopes, filtered back, to the gradient of x or of y.
  struct GradientSink {
    const T* x;  ///< These three point to the tile's first pixel.
    const T* y;
    T* gradient;
    int64_t x_pitch;
    int64_t y_pitch;
    int64_t pitch;
    T sign_of_d;
    T centre;
    T scale;
    const T* of_columns;
    const Axis* height;
    int64_t first_row;
    int width;

    DEVMETRICS_INLINE void take(int row, int column, const Filtered& slopes) const {
      constexpr int kRowsAhead = 8;
      const int left = width - column;
      const auto [s, d] =
          PixelPair<Vector<T>>::of(load_first(x + (row * x_pitch) + column, left),
                                   load_first(y + (row * y_pitch) + column, left), centre, scale)
              .gradient(slopes);
      const T of_row = height->is_mirror_edge(first_row + row) ? 0.5 : 1;
      T* const out = gradient + (row * pitch) + column;
      __builtin_prefetch(out + (kRowsAhead * pitch), 1);
      store_first(out, (s + (sign_of_d * d)) * (load(of_columns + column) * of_row), left);
    }
    DEVMETRICS_INLINE void flush() const {}
  };

  /// A loss on dense images, with no mask, of which one input needs a gradient.
  static bool is_usual(const SsimGradientProblem& problem) {
    const SsimProblem& forward = problem.forward;
    const int64_t* const strides = problem.upstream.strides;
    return forward.depth.size == 1 && forward.depth.taps == 1 && forward.mask.data == nullptr &&
           strides[3] == 0 && strides[4] == 0 && is_dense(forward.x, Dtype::kFloat) &&
           is_dense(forward.y, Dtype::kFloat) &&
           (problem.x_gradient == nullptr) != (problem.y_gradient == nullptr);
  }

  /// Neither the moments nor the filtered slopes leave the registers.
  void run_usual(const SsimTile& tile, const SsimTile& outputs) {
    const Position first = outputs.position(0, 0);
    const T upstream = *read_run(problem_.upstream, first.in(problem_.upstream), 1, scratch(1));
    column_factors(outputs.columns, upstream, /*inverted=*/false, scratch(0));
    SlopeSink to_slopes{pixels_.constants(), &slopes_, scratch(0), &forward_.height, first.row};
    filter_.plane().run(outputs.rows.size, outputs.columns.size, pixels_, to_slopes);

    const Position start = tile.position(0, 0);
    const bool is_of_x = problem_.x_gradient != nullptr;
    column_factors(tile.columns, static_cast<T>(forward_.scale * problem_.gain), /*inverted=*/true,
                   scratch(0));
    GradientSink to_gradient{
        .x = static_cast<const T*>(forward_.x.data) + start.in(forward_.x),
        .y = static_cast<const T*>(forward_.y.data) + start.in(forward_.y),
        .gradient = static_cast<T*>(is_of_x ? problem_.x_gradient : problem_.y_gradient) +
                    backward_.index_of(start),
        .x_pitch = forward_.x.strides[3],
        .y_pitch = forward_.y.strides[3],
        .pitch = forward_.width.size,
        .sign_of_d = static_cast<T>(is_of_x ? 1 : -1),
        .centre = pixels_.centre(),
        .scale = static_cast<T>(forward_.scale),
        .of_columns = scratch(0),
        .height = &forward_.height,
        .first_row = start.row,
        .width = tile.columns.size};
    slopes_.select(0);
    filter_.plane().run(tile.rows.size, tile.columns.size, slopes_, to_gradient);
  }

  T* scratch(int which) const { return scratch_.data() + (which * widest_); }

  static T edge_factor(const Axis& axis, int64_t at, bool inverted) {
    return axis.edge_factor(at) == 1 ? 1 : inverted ? 0.5 : 2;
  }

  /// Each column's edge factor, times `gain`; or `gain` over that factor.
  void column_factors(Extent columns, T gain, bool inverted, T* out) const {
    const int last = columns.size - 1;
    for (int i = 0; i <= last; i += kLanes<T>) store(out + i, broadcast(gain));
    out[0] = gain * edge_factor(forward_.width, columns.first, inverted);
    out[last] = gain * edge_factor(forward_.width, columns.first + last, inverted);
  }

  /// The same with the factors of the row and the slice too.
  void edge_factors(const Position& start, int width, T gain, bool inverted, T* out) const {
    column_factors({start.column, width},
                   gain * edge_factor(forward_.depth, start.slice, inverted) *
                       edge_factor(forward_.height, start.row, inverted),
                   inverted, out);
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
    edge_factors(start, width, static_cast<T>(forward_.scale * problem_.gain), /*inverted=*/true,
                 scratch(0));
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
