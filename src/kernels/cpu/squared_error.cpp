#include "kernels/cpu/read.h"
#include "kernels/cpu/tiles.h"

namespace devmetrics::kernels::cpu {
namespace DEVMETRICS_LEVEL {
namespace {

constexpr int64_t kRun = 1024;  // elements converted at a time, to stay in L1

template <class T>
class SquaredError {
 public:
  explicit SquaredError(double scale) : scale_(scale) {}

  DEVMETRICS_INLINE void add(const T* x, const T* y, int64_t count) {
    int64_t i = 0;
    // Two sums, because one would wait on its own latency.
    for (; i + (2 * kLanes<T>) <= count; i += 2 * kLanes<T>) {
      add(load(x + i), load(y + i), even_, even_extremes_);
      add(load(x + i + kLanes<T>), load(y + i + kLanes<T>), odd_, odd_extremes_);
    }
    for (; i < count; i += kLanes<T>) {
      // Lanes past the end repeat a real target in both, which adds no error and no extreme.
      Vector<T> prediction = broadcast(y[i]);
      Vector<T> target = prediction;
      for (int lane = 0; lane < smaller<int64_t>(kLanes<T>, count - i); ++lane) {
        prediction[lane] = x[i + lane];
        target[lane] = y[i + lane];
      }
      add(prediction, target, even_, even_extremes_);
    }
  }

  ImageSum result() const {
    const double sum = even_.total() + odd_.total();
    return {sizeof(T) == sizeof(double) ? sum : sum * scale_ * scale_,
            smaller(even_extremes_.min(), odd_extremes_.min()),
            larger(even_extremes_.max(), odd_extremes_.max())};
  }

 private:
  DEVMETRICS_INLINE void add(Vector<T> x, Vector<T> y, DoubleSum& sum, Extremes<T>& extremes) {
    extremes.see(y);
    if constexpr (sizeof(T) == sizeof(double)) {
      const Vector<double> error = (x - y) * scale_;
      sum.low += error * error;
    } else {
      const auto [low, high] = DoubleSum::widen(x - y);
      sum.low += low * low;
      sum.high += high * high;
    }
  }

  DoubleSum even_;
  DoubleSum odd_;
  Extremes<T> even_extremes_;
  Extremes<T> odd_extremes_;
  double scale_;
};

template <class T>
ImageSum sum_tile(const SquaredErrorProblem& problem, int64_t image, int64_t begin, int64_t end) {
  alignas(kCacheLine) T scratch[2][kRun];
  SquaredError<T> error(problem.scale);
  const int64_t row_length = problem.sizes[kViewRank - 1];
  while (begin < end) {
    int64_t x_offset = image * problem.x.strides[0];
    int64_t y_offset = image * problem.y.strides[0];
    int64_t rest = begin;
    for (int dim = kViewRank - 1; dim > 0 && rest > 0; --dim) {
      x_offset += rest % problem.sizes[dim] * problem.x.strides[dim];
      y_offset += rest % problem.sizes[dim] * problem.y.strides[dim];
      rest /= problem.sizes[dim];
    }
    const int64_t in_row = smaller(end - begin, row_length - (begin % row_length));
    for (int64_t i = 0; i < in_row; i += kRun) {
      const int64_t count = smaller(kRun, in_row - i);
      const auto read = [&](const View& view, int64_t offset, T* buffer) {
        return read_run(view, offset + (i * view.strides[kViewRank - 1]), count, buffer);
      };
      error.add(read(problem.x, x_offset, scratch[0]), read(problem.y, y_offset, scratch[1]),
                count);
    }
    begin += in_row;
  }
  return error.result();
}

}  // namespace
}  // namespace DEVMETRICS_LEVEL

template <>
void squared_error_tiles<DEVMETRICS_LEVEL::kLevel>(const SquaredErrorProblem& problem,
                                                   int64_t begin, int64_t end, ImageSum* sums) {
  using DEVMETRICS_LEVEL::sum_tile;
  const int64_t size = problem.image_size();
  const int64_t per_image = ceil_div(size, kSquaredErrorTile);
  for (int64_t number = begin; number < end; ++number) {
    const int64_t first = number % per_image * kSquaredErrorTile;
    sums[number] = (problem.in_double ? sum_tile<double>
                                      : sum_tile<float>)(problem, number / per_image, first,
                                                         smaller(first + kSquaredErrorTile, size));
  }
}

}  // namespace devmetrics::kernels::cpu
