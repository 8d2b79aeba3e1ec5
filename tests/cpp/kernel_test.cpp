// The CPU kernels against float64. CTest runs this once for each SIMD level.
#include <ATen/Parallel.h>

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

TEST(Kernels, MatchFloat64WithAWindowWiderThanATile) {
  const at::Tensor y = random_tensor({1, 1, 301, 340});
  const at::Tensor y_pred = y.lerp(random_tensor(y.sizes(), 1), 0.3);
  const metrics::SSIMOptions options{.kernel_size = 301, .sigma = 60.0};
  EXPECT_NEAR(metrics::SSIM(options).update(y_pred, y).compute(),
              reference_ssim(y_pred, y, options), 1e-6);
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
