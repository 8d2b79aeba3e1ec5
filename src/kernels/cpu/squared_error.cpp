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
      const Vector<T> even = load(y + i);
      const Vector<T> odd = load(y + i + kLanes<T>);
      add(load(x + i) - even, even, even_, even_extremes_);
      add(load(x + i + kLanes<T>) - odd, odd, odd_, odd_extremes_);
    }
    add_kept(x + i, y + i, nullptr, count - i);
    terms_ += static_cast<double>(count);
  }

  void add_masked(const T* x, const T* y, const T* mask, int64_t count) {
    add_kept(x, y, mask, count);
    int kept = 0;
    for (int64_t i = 0; i < count; ++i) kept += mask[i] != 0;
    terms_ += kept;
  }

  ImageSum result() const {
    const double sum = even_.total() + odd_.total();
    return {sizeof(T) == sizeof(double) ? sum : sum * scale_ * scale_, terms_,
            smaller(even_extremes_.min(), odd_extremes_.min()),
            larger(even_extremes_.max(), odd_extremes_.max())};
  }

 private:
  DEVMETRICS_INLINE void add_kept(const T* x, const T* y, const T* mask, int64_t count) {
    for (int64_t i = 0; i < count; i += kLanes<T>) {
      const int left = static_cast<int>(count - i);
      const Vector<T> target = load_first(y + i, left);
      const Vector<T> kept =
          mask != nullptr ? load_first(mask + i, left) : first_lanes<T>(broadcast(T{1}), left);
      add_squares(kept != 0 ? load_first(x + i, left) - target : Vector<T>{}, even_);
      even_extremes_.see_where(kept, target);
    }
  }

  DEVMETRICS_INLINE void add(Vector<T> difference, Vector<T> y, DoubleSum& sum,
                             Extremes<T>& extremes) {
    extremes.see(y);
    add_squares(difference, sum);
  }

  DEVMETRICS_INLINE void add_squares(Vector<T> difference, DoubleSum& sum) const {
    if constexpr (sizeof(T) == sizeof(double)) {
      const Vector<double> error = difference * scale_;
      sum.low += error * error;
    } else {
      const auto [low, high] = DoubleSum::widen(difference);
      sum.low += low * low;
      sum.high += high * high;
    }
  }

  DoubleSum even_;
  DoubleSum odd_;
  Extremes<T> even_extremes_;
  Extremes<T> odd_extremes_;
  double scale_;
  double terms_ = 0;
};

template <class T>
ImageSum sum_tile(const SquaredErrorProblem& problem, int64_t image, int64_t begin, int64_t end) {
  alignas(kCacheLine) T scratch[3][kRun];
  SquaredError<T> error(problem.scale);
  const int64_t row_length = problem.sizes[kViewRank - 1];
  while (begin < end) {
    const Position start = problem.position(image, begin);
    const int64_t in_row = smaller(end - begin, row_length - start.column);
    for (Position at = start; at.column < start.column + in_row; at.column += kRun) {
      const int64_t count = smaller(kRun, start.column + in_row - at.column);
      const T* x = read_run(problem.x, at.in(problem.x), count, scratch[0]);
      const T* y = read_run(problem.y, at.in(problem.y), count, scratch[1]);
      if (problem.mask.data == nullptr) {
        error.add(x, y, count);
      } else {
        error.add_masked(x, y, read_mask(problem.mask, at.in(problem.mask), count, scratch[2]),
                         count);
      }
    }
    begin += in_row;
  }
  return error.result();
}

/// In integers, which hold the squares of a whole tile.
ImageSum sum_byte_tile(const SquaredErrorProblem& problem, int64_t image, int64_t begin,
                       int64_t end) {
  static_assert(kStreamingTile * UINT8_MAX * UINT8_MAX <= INT32_MAX);
  ImageSum sum = ImageSum::empty();
  sum.terms = static_cast<double>(end - begin);
  Vector<int32_t> squares{};
  PixelExtremes<uint8_t> extremes;
  const auto add = [&](Vector<uint8_t> x, Vector<uint8_t> y) DEVMETRICS_INLINE_LAMBDA {
    const BytePairs gap((x > y ? x : y) - (x < y ? x : y));
    squares += dot_pairs(gap.even, gap.even) + dot_pairs(gap.odd, gap.odd);
  };
  while (begin < end) {
    const Position start = problem.position(image, begin);
    const int count =
        static_cast<int>(smaller(end - begin, problem.sizes[kViewRank - 1] - start.column));
    const uint8_t* x = static_cast<const uint8_t*>(problem.x.data) + start.in(problem.x);
    const uint8_t* y = static_cast<const uint8_t*>(problem.y.data) + start.in(problem.y);
    int i = 0;
    for (; i + kLanes<uint8_t> <= count; i += kLanes<uint8_t>) {
      add(load(x + i), load(y + i));
      extremes.see(load(y + i));
    }
    if (i < count) {
      const Vector<uint8_t> last = load_first(y + i, count - i);
      add(load_first(x + i, count - i), last);
      extremes.see_first(last, count - i);
    }
    begin += count;
  }
  sum.sum = sum_of_lanes(squares) * problem.scale * problem.scale;
  extremes.widen(sum.y_min, sum.y_max);
  return sum;
}

auto summer_for(const SquaredErrorProblem& problem) -> decltype(&sum_byte_tile) {
  if (problem.in_double) return sum_tile<double>;
  const bool has_bytes = is_dense(problem.x, Dtype::kUInt8) && is_dense(problem.y, Dtype::kUInt8) &&
                         problem.mask.data == nullptr;
  return has_bytes ? sum_byte_tile : sum_tile<float>;
}

}  // namespace
}  // namespace DEVMETRICS_LEVEL

template <>
void squared_error_tiles<DEVMETRICS_LEVEL::kLevel>(const SquaredErrorProblem& problem,
                                                   int64_t begin, int64_t end, ImageSum* sums) {
  const auto sum_tile = DEVMETRICS_LEVEL::summer_for(problem);
  const int64_t size = problem.image_size();
  const int64_t per_image = ceil_div(size, kStreamingTile);
  for (int64_t number = begin; number < end; ++number) {
    const int64_t first = number % per_image * kStreamingTile;
    sums[number] =
        sum_tile(problem, number / per_image, first, smaller(first + kStreamingTile, size));
  }
}

}  // namespace devmetrics::kernels::cpu
