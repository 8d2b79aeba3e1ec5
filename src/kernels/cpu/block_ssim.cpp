#include "kernels/cpu/read.h"
#include "kernels/cpu/tiles.h"

namespace devmetrics::kernels::cpu {
namespace DEVMETRICS_LEVEL {
namespace {

constexpr int kStep = BlockSsimProblem::kStep;
constexpr int kBlocks = 512;                 // in a strip
constexpr int32_t kTwelveBits = 0x0FFF0FFF;  // of each pixel in a pair

/// The sums of each 4×4 block in one row of a strip.
template <class Sum>
struct BlockRow {
  alignas(kCacheLine) Sum x[kBlocks];
  alignas(kCacheLine) Sum y[kBlocks];
  alignas(kCacheLine) Sum squares[kBlocks];  // of both images
  alignas(kCacheLine) Sum products[kBlocks];
};

/// Of dense bytes, in integers. A lane holds one row of a block.
void sum_blocks(const BlockSsimProblem& problem, Position start, int blocks, BlockRow<int32_t>& row,
                ImageSum& sum) {
  const uint8_t* x = static_cast<const uint8_t*>(problem.x.data) + start.in(problem.x);
  const uint8_t* y = static_cast<const uint8_t*>(problem.y.data) + start.in(problem.y);
  const Vector<int32_t> ones = broadcast(0x00010001);
  PixelExtremes<uint8_t> extremes;
  for (int block = 0; block < blocks; block += kLanes<int32_t>) {
    // The last vector overlaps the one before it, if there is one.
    const int64_t first = larger(0, smaller(block, blocks - kLanes<int32_t>));
    const int left = static_cast<int>(kStep * (blocks - first));
    Vector<int32_t> of_x{};
    Vector<int32_t> of_y{};
    Vector<int32_t> squares{};
    Vector<int32_t> products{};
    for (int line = 0; line < kStep; ++line) {
      const Vector<uint8_t> targets =
          load_first(y + (line * problem.y.strides[3]) + (kStep * first), left);
      extremes.see_first(targets, left);
      const BytePairs a(load_first(x + (line * problem.x.strides[3]) + (kStep * first), left));
      const BytePairs b(targets);
      of_x += a.even + a.odd;
      of_y += b.even + b.odd;
      squares += dot_pairs(a.even, a.even) + dot_pairs(a.odd, a.odd) + dot_pairs(b.even, b.even) +
                 dot_pairs(b.odd, b.odd);
      products += dot_pairs(a.even, b.even) + dot_pairs(a.odd, b.odd);
    }
    store(row.x + first, dot_pairs(of_x, ones));
    store(row.y + first, dot_pairs(of_y, ones));
    store(row.squares + first, squares);
    store(row.products + first, products);
  }
  extremes.widen(sum.y_min, sum.y_max);
}

/// Of dense uint16, in integers. A lane holds half a row of a block. False, having written nothing,
/// if a pixel has over 12 bits, since the sums might then overflow.
bool sum_deep_blocks(const BlockSsimProblem& problem, Position start, int blocks,
                     BlockRow<double>& row, ImageSum& sum) {
  const uint16_t* x = static_cast<const uint16_t*>(problem.x.data) + start.in(problem.x);
  const uint16_t* y = static_cast<const uint16_t*>(problem.y.data) + start.in(problem.y);
  alignas(kCacheLine) int32_t halves[4][2 * kBlocks];
  const Vector<int32_t> ones = broadcast(0x00010001);
  PixelExtremes<uint16_t> extremes;
  Vector<int32_t> bits{};
  for (int half = 0; half < 2 * blocks; half += kLanes<int32_t>) {
    const int64_t first = larger(0, smaller(half, (2 * blocks) - kLanes<int32_t>));
    const int left = static_cast<int>((int64_t{kStep} * blocks) - (2 * first));
    Vector<int32_t> sums[4]{};
    for (int line = 0; line < kStep; ++line) {
      const Vector<uint16_t> targets =
          load_first(y + (line * problem.y.strides[3]) + (2 * first), left);
      extremes.see_first(targets, left);
      const auto a = __builtin_bit_cast(
          Vector<int32_t>, load_first(x + (line * problem.x.strides[3]) + (2 * first), left));
      const auto b = __builtin_bit_cast(Vector<int32_t>, targets);
      bits |= a | b;
      const Vector<int32_t> low_a = a & kTwelveBits;
      const Vector<int32_t> low_b = b & kTwelveBits;
      sums[0] += dot_pairs(low_a, ones);
      sums[1] += dot_pairs(low_b, ones);
      sums[2] += dot_pairs(low_a, low_a) + dot_pairs(low_b, low_b);
      sums[3] += dot_pairs(low_a, low_b);
    }
    for (int kind = 0; kind < 4; ++kind) store(halves[kind] + first, sums[kind]);
  }
  if (sum_of_lanes((bits & ~kTwelveBits) != 0) != 0) return false;
  double* const outs[4]{row.x, row.y, row.squares, row.products};
  for (int kind = 0; kind < 4; ++kind) {
    for (int64_t block = 0; block < blocks; ++block)
      outs[kind][block] = halves[kind][2 * block] + halves[kind][(2 * block) + 1];
  }
  extremes.widen(sum.y_min, sum.y_max);
  return true;
}

void sum_blocks(const BlockSsimProblem& problem, Position start, int blocks, BlockRow<double>& row,
                ImageSum& sum) {
  if (is_dense(problem.x, Dtype::kUInt16) && is_dense(problem.y, Dtype::kUInt16) &&
      sum_deep_blocks(problem, start, blocks, row, sum))
    return;
  alignas(kCacheLine) double scratch[2][kStep * kBlocks];
  const int width = kStep * blocks;
  Extremes<double> extremes;
  for (int block = 0; block < blocks; ++block)
    row.x[block] = row.y[block] = row.squares[block] = row.products[block] = 0;
  for (int line = 0; line < kStep; ++line, ++start.row) {
    const double* __restrict x = read_run(problem.x, start.in(problem.x), width, scratch[0]);
    const double* __restrict y = read_run(problem.y, start.in(problem.y), width, scratch[1]);
    for (int i = 0; i + kLanes<double> <= width; i += kLanes<double>) extremes.see(load(y + i));
    for (int64_t block = 0; block < blocks; ++block) {
      const double* a = x + (kStep * block);
      const double* b = y + (kStep * block);
      const auto dot = [](const double* one, const double* other) DEVMETRICS_INLINE_LAMBDA {
        return (one[0] * other[0]) + (one[1] * other[1]) + (one[2] * other[2]) +
               (one[3] * other[3]);
      };
      row.x[block] += a[0] + a[1] + a[2] + a[3];
      row.y[block] += b[0] + b[1] + b[2] + b[3];
      row.squares[block] += dot(a, a) + dot(b, b);
      row.products[block] += dot(a, b);
    }
  }
  sum.add({0, 0, extremes.min(), extremes.max()});
}

/// The total score of the windows that two rows of blocks make.
template <class Sum, class Real>
double score_windows(const BlockRow<Sum>& above, const BlockRow<Sum>& below, int windows, Real c1,
                     Real c2) {
  alignas(kCacheLine) Real scores[kBlocks];
  for (int i = 0; i < windows; ++i) {
    const auto total = [i](const Sum* upper, const Sum* lower) DEVMETRICS_INLINE_LAMBDA {
      return upper[i] + upper[i + 1] + lower[i] + lower[i + 1];
    };
    const Sum x = total(above.x, below.x);
    const Sum y = total(above.y, below.y);
    const Sum variances =
        (BlockSsimProblem::kPixels * total(above.squares, below.squares)) - (x * x) - (y * y);
    const Sum covariance =
        (BlockSsimProblem::kPixels * total(above.products, below.products)) - (x * y);
    scores[i] = (static_cast<Real>(2 * x * y) + c1) * (static_cast<Real>(2 * covariance) + c2) /
                ((static_cast<Real>((x * x) + (y * y)) + c1) * (static_cast<Real>(variances) + c2));
  }
  DoubleSum sum;
  for (int i = 0; i < windows; i += kLanes<Real>) sum.add(load_first(scores + i, windows - i));
  return sum.total();
}

template <class Sum, class Real>
ImageSum sum_tile(const BlockSsimProblem& problem, int64_t number) {
  const int64_t plane = number / problem.tiles_per_channel();
  const int64_t first = number % problem.tiles_per_channel() * BlockSsimProblem::kRowsInTile;
  const int64_t rows = smaller<int64_t>(BlockSsimProblem::kRowsInTile, problem.rows - first);
  ImageSum sum = ImageSum::empty();
  sum.terms = static_cast<double>(rows * problem.columns);
  BlockRow<Sum> blocks[2];
  for (int64_t column = 0; column < problem.columns; column += kBlocks - 1) {
    const int windows = static_cast<int>(smaller<int64_t>(kBlocks - 1, problem.columns - column));
    for (int64_t row = 0; row <= rows; ++row) {
      const Position start{plane / problem.channels, plane % problem.channels, 0,
                           kStep * (first + row), kStep * column};
      sum_blocks(problem, start, windows + 1, blocks[row % 2], sum);
      if (row > 0)
        sum.sum += score_windows(blocks[0], blocks[1], windows, static_cast<Real>(problem.c1),
                                 static_cast<Real>(problem.c2));
    }
  }
  return sum;
}

}  // namespace
}  // namespace DEVMETRICS_LEVEL

template <>
void block_ssim_tiles<DEVMETRICS_LEVEL::kLevel>(const BlockSsimProblem& problem, int64_t begin,
                                                int64_t end, ImageSum* sums) {
  using DEVMETRICS_LEVEL::is_dense;
  using DEVMETRICS_LEVEL::sum_tile;
  const bool fits_float =
      smaller(problem.c1, problem.c2) > 1e-12 && larger(problem.c1, problem.c2) < 1e12;
  const bool has_bytes =
      is_dense(problem.x, Dtype::kUInt8) && is_dense(problem.y, Dtype::kUInt8) && fits_float;
  for (int64_t number = begin; number < end; ++number)
    sums[number] =
        (has_bytes ? sum_tile<int32_t, float> : sum_tile<double, double>)(problem, number);
}

}  // namespace devmetrics::kernels::cpu
