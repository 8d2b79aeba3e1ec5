// Each portable kernel against a float64 formula. On Arm those kernels are NEON.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <numeric>
#include <random>
#include <vector>

#include "kernels/cpu/tiles.h"

namespace devmetrics::kernels::cpu {
namespace {

constexpr Level kAt = Level::kPortable;
constexpr int64_t kHeight = 23;
constexpr int64_t kWidth = 141;  // more than a strip, and no whole number of vectors
constexpr int64_t kSize = kHeight * kWidth;

int failures = 0;

void expect_near(const char* what, double found, double wanted, double tolerance) {
  if (std::abs(found - wanted) <= tolerance * std::abs(wanted)) return;
  std::printf("%s is %.12g, but should be %.12g\n", what, found, wanted);
  ++failures;
}

template <class T>
std::vector<T> drawn(unsigned seed, double most) {
  std::mt19937 random(seed);
  std::vector<T> values(kSize);
  for (T& value : values) value = static_cast<T>(most * static_cast<double>(random()) / 0x1p32);
  return values;
}

View image_of(const void* data, Dtype dtype) { return {data, {0, 0, 0, kWidth, 1}, dtype, {}}; }

/// With a uniform window, and no border.
template <class T>
double ssim_total(const std::vector<T>& x, const std::vector<T>& y, int taps, double range) {
  double total = 0;
  for (int64_t top = 0; top + taps <= kHeight; ++top) {
    for (int64_t left = 0; left + taps <= kWidth; ++left) {
      const auto mean = [&](auto term) {
        double sum = 0;
        for (int i = 0; i < taps * taps; ++i) {
          const int64_t at = ((top + (i / taps)) * kWidth) + left + (i % taps);
          sum += term(x[at] / range, y[at] / range);
        }
        return sum / (taps * taps);
      };
      const double a = mean([](double p, double /*q*/) { return p; });
      const double b = mean([](double /*p*/, double q) { return q; });
      const double squares = mean([](double p, double q) { return (p * p) + (q * q); });
      const double product = mean([](double p, double q) { return p * q; });
      total += ((2 * a * b) + 1e-4) / ((a * a) + (b * b) + 1e-4) *
               ((2 * (product - (a * b))) + 9e-4) / (squares - (a * a) - (b * b) + 9e-4);
    }
  }
  return total;
}

template <class T>
void test_images(Dtype dtype, double range, int taps) {
  const std::vector<T> y = drawn<T>(1, range / 2);
  std::vector<T> x = drawn<T>(2, range / 4);
  std::ranges::transform(x, y, x.begin(), [](T a, T b) { return static_cast<T>(a + b); });
  std::vector<float> window(1 + (2 * taps), 1.0F / static_cast<float>(taps));
  window.front() = 1;
  const SsimProblem ssim{.x = image_of(x.data(), dtype),
                         .y = image_of(y.data(), dtype),
                         .mask = {},
                         .map = nullptr,
                         .batch = 1,
                         .channels = 1,
                         .depth = {1, 1, 0, false},
                         .height = {kHeight, taps, 0, false},
                         .width = {kWidth, taps, 0, false},
                         .in_double = false,
                         .taps = window.data(),
                         .scale = 1 / range,
                         .c1 = 2e-4,
                         .c2 = 18e-4};
  std::vector<ImageSum> tiles(SsimTiling(ssim).per_image());
  ssim_tiles<kAt>(ssim, 0, std::ssize(tiles), tiles.data());
  ImageSum sum = ImageSum::empty();
  for (const ImageSum& tile : tiles) sum.add(tile);
  expect_near("SSIM", sum.sum, ssim_total(x, y, taps, range), 1e-6);

  const float one = 1;
  std::vector<float> slopes(kSize);
  const SsimGradientProblem gradient{ssim, {&one, {}, Dtype::kFloat, {}}, slopes.data(), nullptr};
  ssim_gradient_tiles<kAt>(gradient, 0, SsimTiling(gradient).per_image());
  const auto total_with_step = [&](int64_t at, double step) {
    std::vector<double> moved(x.begin(), x.end());
    moved[at] += step * range;
    return ssim_total(moved, std::vector<double>(y.begin(), y.end()), taps, range);
  };
  for (const int64_t at : {int64_t{0}, kSize / 2}) {
    expect_near("a gradient of SSIM", slopes[at] * range,
                (total_with_step(at, 1e-4) - total_with_step(at, -1e-4)) / 2e-4, 1e-3);
  }

  squared_error_tiles<kAt>({ssim.x, ssim.y, {}, {1, 1, 1, kHeight, kWidth}, false, 1}, 0, 1, &sum);
  double squares = 0;
  for (int64_t i = 0; i < kSize; ++i) squares += std::pow(static_cast<double>(x[i]) - y[i], 2);
  expect_near("the squared error", sum.sum, squares, 1e-6);

  const HalveProblem half{
      ssim.x, slopes.data(), 1, 1, {1, 1, 0}, {kHeight, kHeight / 2, 0}, {kWidth, kWidth / 2, 0},
      false};
  halve_rows<kAt>(half, 0, half.rows());
  for (int64_t i = 0; i < kWidth / 2; ++i) {
    const T* const at = &x[2 * i];
    expect_near("a halved pixel", slopes[i],
                (0.0 + at[0] + at[1] + at[kWidth] + at[kWidth + 1]) / 4, 1e-6);
  }
}

void test_pairs() {
  const std::vector<float> x = drawn<float>(3, 9);
  const std::vector<int64_t> y = drawn<int64_t>(4, 9);
  const std::vector<double> weights = drawn<double>(5, 1);
  const PairProblem problem{
      image_of(x.data(), Dtype::kFloat), image_of(y.data(), Dtype::kInt64), 1, 1, kSize, true, 1,
      {PairFormula::kAbsolute}};
  PairSums sums;
  pairwise_tiles<kAt>(problem, 0, 1, &sums);
  std::vector<double> row(1 + Shares::kTotals);
  share_pairs<kAt>(problem, {{image_of(weights.data(), Dtype::kDouble), {}, {}, 1}}, 0, kSize,
                   row.data());
  std::vector<double> errors(kSize);
  std::ranges::transform(x, y, errors.begin(),
                         [](double a, int64_t b) { return std::abs(a - static_cast<double>(b)); });
  expect_near("the absolute error", sums.a, std::accumulate(errors.begin(), errors.end(), 0.0),
              1e-12);
  expect_near("the weighted one", row[0],
              std::inner_product(errors.begin(), errors.end(), weights.begin(), 0.0), 1e-12);
}

void test_scores(int64_t classes, bool are_adjacent) {
  const int64_t rows = kSize / classes;
  const std::vector<float> scores = drawn<float>(6, 20);
  std::vector<int64_t> labels = drawn<int64_t>(7, static_cast<double>(classes));
  const View y_pred{scores.data(),
                    {0, are_adjacent ? 1 : rows, 0, 0, are_adjacent ? classes : 1},
                    Dtype::kFloat,
                    {}};
  double loss = 0;
  for (int64_t row = 0; row < rows; ++row) {
    std::vector<double> own(classes);
    for (int64_t i = 0; i < classes; ++i) own[i] = scores[Position{0, i, 0, 0, row}.in(y_pred)];
    const int64_t best = std::ranges::max_element(own) - own.begin();
    labels[row] = row % 3 == 0 ? best : (best + 1) % classes;
    double sum = 0;
    for (const double score : own) sum += std::exp(score);
    loss += std::log(sum) - own[labels[row]];
  }
  const View y = image_of(labels.data(), Dtype::kInt64);
  int64_t hits = 0;
  decide_samples<kAt>({y_pred, y, 1, rows, classes, DecisionProblem::Input::kScores,
                       Counter::kCorrect, false, 0, 0, NAN},
                      0, rows, false, &hits);
  expect_near("the count of hits", static_cast<double>(hits),
              static_cast<double>(ceil_div(rows, 3)), 0);
  std::vector<double> sums(kMarginals);
  softmax_rows<kAt>(
      {y_pred, y, 1, rows, classes, SoftmaxStatistic::kNegativeLog, false, false, NAN}, 0, rows,
      sums.data());
  expect_near("the log loss", sums[kSoftmaxTotal], loss, 1e-6);
}

int failures_of_all() {
  for (const int taps : {5, 7, 11}) {
    test_images<float>(Dtype::kFloat, 1, taps);
    test_images<uint8_t>(Dtype::kUInt8, 255, taps);
    test_images<uint16_t>(Dtype::kUInt16, 65535, taps);
  }
  test_pairs();
  for (const int64_t classes : {3, 37, 300}) {
    for (const bool are_adjacent : {false, true}) test_scores(classes, are_adjacent);
  }
  std::printf("%d failures\n", failures);
  return failures;
}

}  // namespace
}  // namespace devmetrics::kernels::cpu

int main() { return devmetrics::kernels::cpu::failures_of_all() == 0 ? 0 : 1; }
