// The CPU kernels against float64. CTest runs this once for each SIMD level.
#include <ATen/Parallel.h>
#include <ATen/ops/arange.h>
#include <ATen/ops/full.h>
#include <ATen/ops/linspace.h>
#include <ATen/ops/tensor.h>
#include <ATen/ops/zeros.h>

#include <cmath>
#include <cstdlib>

#include "devmetrics/devmetrics.h"
#include "reference.h"
#include "support.h"

namespace devmetrics::testing {
namespace {

constexpr int kSkipped = 77;

/// torch takes ATEN_CPU_CAPABILITY on trust, even where the CPU would fault.
class RequestedLevel : public ::testing::Environment {
  void SetUp() override {
    const char* variable = std::getenv("ATEN_CPU_CAPABILITY");
    if (variable == nullptr) return;
    const std::string level = variable;
    bool supported = level == "default";
#ifdef __x86_64__
    if (level == "avx2") supported = __builtin_cpu_supports("avx2");
    if (level == "avx512") supported = __builtin_cpu_supports("avx512bw");
#endif
    if (!supported) std::exit(kSkipped);
    ASSERT_EQ(build_info().simd, level == "default" ? "portable" : level);
  }
};
[[maybe_unused]] const auto* const environment =
    ::testing::AddGlobalTestEnvironment(new RequestedLevel);

TEST(Kernels, MatchFloat64OnAwkwardInputs) {
  for (uint64_t seed = 0; seed < 300; ++seed) {
    const RandomCase input(seed, 330, at::kCPU);
    SCOPED_TRACE(c10::str("seed ", seed, ": ", input.describe()));
    EXPECT_NEAR(metrics::SSIM(input.options).update(input.y_pred, input.y).compute(),
                reference_ssim(input.y_pred, input.y, input.options), input.tolerance());
    const double psnr = reference_psnr(input.y_pred, input.y, input.data_range);
    EXPECT_NEAR(
        metrics::PSNR({.data_range = input.data_range}).update(input.y_pred, input.y).compute(),
        psnr, input.tolerance() * psnr);
  }
}

TEST(Kernels, GiveGradientsThatMatchFloat64) {
  for (uint64_t seed = 0; seed < 100; ++seed) {
    const RandomCase input(seed, 250, at::kCPU);
    EXPECT_LT(gradient_error(input.y_pred, input.y, input.options), 1e-3) << input.describe();
  }
}

TEST(Kernels, GiveOneInputTheGradientThatItGetsBesideTheOther) {
  for (const char* border : {"reflect", "valid", "zero"}) {
    const at::Tensor y = random_tensor({2, 2, 211, 245}).to(at::kFloat).requires_grad_();
    const at::Tensor y_pred =
        y.detach().lerp(random_tensor(y.sizes(), 1).to(at::kFloat), 0.3).requires_grad_();
    functional::ssim(y_pred, y, {.border = border}).backward();
    for (const bool of_y : {false, true}) {
      const at::Tensor alone = (of_y ? y : y_pred).detach().requires_grad_();
      functional::ssim(of_y ? y_pred.detach() : alone, of_y ? alone : y.detach(),
                       {.border = border})
          .backward();
      EXPECT_TRUE(alone.grad().allclose((of_y ? y : y_pred).grad(), 1e-4, 1e-10)) << border;
    }
  }
}

TEST(Kernels, MatchFloat64WithAWindowWiderThanATile) {
  const at::Tensor y = random_tensor({1, 1, 301, 340});
  const at::Tensor y_pred = y.lerp(random_tensor(y.sizes(), 1), 0.3);
  const metrics::SSIMOptions options{.kernel_size = 301, .sigma = 60.0};
  EXPECT_NEAR(metrics::SSIM(options).update(y_pred, y).compute(),
              reference_ssim(y_pred, y, options), 1e-6);
}

TEST(Kernels, MatchFloat64OnChannelsLastRgb) {
  // Each channel lies at its own level, which one centre for all three would not suit.
  const at::Tensor levels = at::tensor({0.0F, 120.0F, 245.0F}).view({3, 1, 1});
  uint64_t seed = 0;
  // The last two leave a strip narrower than a pixel.
  for (const int64_t width : {11, 13, 42, 43, 48, 86, 131, 257, 299, 342}) {
    for (const char* border : {"reflect", "valid", "zero"}) {
      for (const int64_t window : {7, 11}) {
        const at::ScalarType dtype = std::array{at::kFloat, at::kByte, at::kHalf}[seed / 2 % 5 % 3];
        const auto image = [&] {
          const at::Tensor pixels = random_tensor({2, 17, width, 3}, ++seed).permute({0, 3, 1, 2});
          return pixels.mul_(10).add_(levels).to(dtype);
        };
        const at::Tensor y_pred = image();
        const at::Tensor y = image();
        ASSERT_EQ(y.stride(3), 3);
        const metrics::SSIMOptions options{
            .data_range = 255.0, .kernel_size = window, .border = border};
        EXPECT_NEAR(metrics::SSIM(options).update(y_pred, y).compute(),
                    reference_ssim(y_pred, y, options), 1e-6)
            << width << " wide, " << border << ", window " << window << ", " << dtype;
      }
    }
  }
}

TEST(Kernels, NormaliseLongRowsOfLogits) {
  const at::Tensor label = at::tensor({int64_t{2999}});
  const auto perplexity = [&](const at::Tensor& row) {
    return metrics::Perplexity().update(row.unsqueeze(0), label).compute();
  };
  const at::Tensor rising = at::linspace(-200, 50, 3000);
  const at::Tensor late = rising.masked_fill(rising.lt(0), -INFINITY);
  for (const at::Tensor& row :
       {rising, rising.flip(0).div(4), late, rising.add(1e4), rising.mul(0)}) {
    EXPECT_NEAR(std::log(perplexity(row)), -row.to(at::kDouble).log_softmax(0)[-1].item<double>(),
                2e-7);
  }
  for (const int64_t place : {0, 1500, 2998}) {
    for (const float bad : {NAN, INFINITY}) {
      const at::Tensor row = late.clone();
      row[place].fill_(bad);
      EXPECT_THROW(perplexity(row), c10::ValueError) << bad << " at " << place;
    }
  }
  EXPECT_THROW(perplexity(at::full({3000}, -INFINITY)), c10::ValueError);
}

TEST(Kernels, FindNanAmongFewClassesAndTellLargeLabelsApart) {
  for (const int64_t classes : {4, 10, 32}) {
    for (int64_t place = 0; place < classes; ++place) {
      const at::Tensor scores = random_tensor({20, classes});
      scores[7][place].fill_(NAN);
      EXPECT_THROW(metrics::Accuracy().update(scores, at::zeros({20}, at::kLong)), c10::ValueError);
    }
  }
  for (const int bits : {31, 51, 52}) {
    const at::Tensor y = at::arange(-8, 8).add(int64_t{1} << bits);
    EXPECT_EQ(metrics::Accuracy().update(y.bitwise_or(1), y).compute(), 0.5) << bits;
    EXPECT_EQ(metrics::MeanError().update(y.neg().sub(1), y.neg()).compute(), 1) << bits;
  }
}

TEST(Kernels, CountAndReduceAsPlainOpsDo) {
  for (uint64_t seed = 0; seed < 150; ++seed)
    check_streaming_kernels(seed, seed % 10 == 0 ? 300000 : 5000, at::kCPU);
}

TEST(Kernels, GiveExactlyOneForEqualImages) {
  for (uint64_t seed = 0; seed < 40; ++seed) {
    const RandomCase input(seed, 200, at::kCPU);
    EXPECT_EQ(metrics::SSIM(input.options).update(input.y, input.y).compute(), 1.0) << seed;
  }
}

TEST(Kernels, GiveTheSameBitsOnAnyNumberOfThreads) {
  const at::Tensor y = random_tensor({3, 2, 300, 420});
  const at::Tensor y_pred = random_tensor(y.sizes(), 1);
  const auto scores = [&](int threads) {
    at::set_num_threads(threads);
    return std::pair(metrics::SSIM().update(y_pred, y).compute(),
                     metrics::PSNR().update(y_pred, y).compute());
  };
  const auto alone = scores(1);
  for (const int threads : {7, 3, 2}) EXPECT_EQ(scores(threads), alone);
}

TEST(Kernels, FindOneBadValueAnywhere) {
  for (const at::ScalarType dtype : {at::kFloat, at::kHalf, at::kBFloat16, at::kDouble}) {
    const at::Tensor good = random_tensor({1, 1, 12, 37}).to(dtype);
    for (int64_t i = 0; i < good.numel(); i += 5) {
      const at::Tensor bad = good.clone();
      bad.view(-1)[i].fill_(i % 2 == 0 ? NAN : -INFINITY);
      EXPECT_THROW(metrics::SSIM().update(bad, good), c10::ValueError) << i;
      EXPECT_THROW(metrics::SSIM().update(good, bad), c10::ValueError) << i;
      EXPECT_THROW(metrics::PSNR().update(bad, bad), c10::ValueError) << i;
    }
  }
}

}  // namespace
}  // namespace devmetrics::testing
