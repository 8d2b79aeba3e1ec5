// The CUDA kernels' own source, reached from update() on the simulator, under ASan.
#include <c10/core/StreamGuard.h>
#include <cuda_runtime.h>

#include <numeric>

#include "devmetrics/devmetrics.h"
#include "kernels/registry.h"
#include "reference.h"
#include "support.h"

namespace devmetrics::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

class Emulated : public SimulatorTest, public ::testing::WithParamInterface<bool> {
 protected:
  void SetUp() override {
    SimulatorTest::SetUp();
    emulator_enable(true);
    emulator_reverse(GetParam());
  }

  at::Tensor y = random_tensor({2, 2, 20, 120}).to(sim::device(0));
  at::Tensor y_pred = y.lerp(random_tensor(y.sizes(), 1).to(y.device()), 0.2);
  double expected = reference_ssim(y_pred, y, {});
};

INSTANTIATE_TEST_SUITE_P(Forwards, Emulated, ::testing::Values(false));
INSTANTIATE_TEST_SUITE_P(Backwards, Emulated, ::testing::Values(true));

TEST_P(Emulated, MatchesFloat64OnAwkwardInputs) {
  for (uint64_t seed = 0; seed < 40; ++seed) {
    const RandomCase input(seed + (GetParam() ? 40 : 0), 130, sim::device(1));
    if (input.y.dim() == 5 && input.y.numel() / input.y.size(-1) > 1000) continue;  // for time
    SCOPED_TRACE(input.describe());
    sim::take_counts();
    metrics::SSIM ssim(input.options);
    metrics::PSNR psnr({.data_range = input.data_range});
    ssim.update(input.y_pred, input.y);
    psnr.update(input.y_pred, input.y);
    EXPECT_EQ(sim::take_counts().launches, 4);
    EXPECT_NEAR(ssim.compute(), reference_ssim(input.y_pred, input.y, input.options),
                input.tolerance());
    EXPECT_NEAR(psnr.compute() / reference_psnr(input.y_pred, input.y, input.data_range), 1,
                input.tolerance());
  }
}

TEST_P(Emulated, MatchesFloat64InEverySpecialisedKernel) {
  for (const at::ScalarType dtype : {at::kFloat, at::kByte, at::kHalf, at::kBFloat16}) {
    const at::Tensor a = y_pred.narrow(0, 0, 1).mul(255).to(dtype);
    const at::Tensor b = y.narrow(0, 0, 1).mul(255).to(dtype);
    for (const int64_t size : {7, 11}) {
      const metrics::SSIMOptions options{.data_range = 255, .kernel_size = size};
      EXPECT_NEAR(metrics::SSIM(options).update(a, b).compute(), reference_ssim(a, b, options),
                  1e-6);
      EXPECT_EQ(metrics::SSIM(options).update(a, a).compute(), 1);
    }
    EXPECT_NEAR(metrics::PSNR({.data_range = 255}).update(a, b).compute(),
                reference_psnr(a, b, 255), 1e-6);
  }
}

TEST_P(Emulated, LaysBandsOfAnyWidthSideBySide) {
  // Widths at which a band with its gap just fills a run or a tile, or just spills into the next.
  for (const int64_t width : {11, 18, 19, 32, 33, 102, 103, 112, 113}) {
    const at::Tensor b = random_tensor({1, 2, 50, width}, width).to(y.device());
    const at::Tensor a = b.lerp(random_tensor(b.sizes(), 1).to(y.device()), 0.3);
    for (const char* border : {"reflect", "valid", "zero"}) {
      SCOPED_TRACE(c10::str(width, " ", border));
      const metrics::SSIMOptions options{.border = border};
      EXPECT_NEAR(metrics::SSIM(options).update(a, b).compute(), reference_ssim(a, b, options),
                  1e-6);
      if (width % 2 == 1) {
        EXPECT_LT(gradient_error(a, b, options), 1e-4);
      }
    }
  }
}

TEST_P(Emulated, TakesWindowsThatAreTooLargeForAKernelsParameters) {
  for (const auto& [dtype, taps] : {std::pair(at::kFloat, 1023), {at::kDouble, 521}}) {
    const at::Tensor b = random_tensor({1, 1, 3, taps + 2}).to(y.device(), dtype);
    const at::Tensor a = b.square();
    const metrics::SSIMOptions options{
        .kernel_size = {3, taps}, .sigma = {1, 200}, .border = "valid"};
    sim::take_counts();
    metrics::SSIM ssim(options);
    ssim.update(a, b);
    const sim::Counts counts = sim::take_counts();
    EXPECT_GT(counts.launches, 2);
    EXPECT_EQ(counts.copies() + counts.waits, 0);
    EXPECT_NEAR(ssim.compute(), reference_ssim(a, b, options), 2e-6);
  }
}

TEST_P(Emulated, AnOverflowInTheQuickInverseIsNoScore) {
  // The denominator is a finite float whose inverse is too small for one.
  const at::Tensor level = y.new_full({1, 1, 11, 11}, 1e19);
  metrics::SSIM ssim({.k2 = 0.4});
  EXPECT_THROW(ssim.update(level.mul(0), level).compute(), c10::ValueError);
}

TEST_P(Emulated, GivesTheSameBitsAtAnyAlignment) {
  for (const at::ScalarType dtype : {at::kFloat, at::kHalf, at::kByte}) {
    const at::Tensor scores = random_tensor({2, 4700}).mul(9).to(y.device(), dtype);
    const at::Tensor targets = scores.flip(1);
    const at::Tensor labels = y.new_ones({2}, at::kLong);
    const auto values = [&](int64_t offset) {
      const at::Tensor x = scores.new_empty({scores.numel() + offset})
                               .slice(0, offset)
                               .view_as(scores)
                               .copy_(scores);
      return std::array{metrics::Perplexity().update(x, labels).compute(),
                        metrics::KLDivergence().update(x, targets).compute(),
                        metrics::MeanSquaredError().update(x, targets).compute(),
                        metrics::PSNR({.data_range = 9}).update(x, targets).compute()};
    };
    EXPECT_EQ(values(0), values(1));
  }
}

TEST_P(Emulated, GivesGradientsThatMatchFloat64) {
  for (const char* border : {"reflect", "valid", "zero"}) {
    EXPECT_LT(gradient_error(y_pred[0].unsqueeze(0), y[0].unsqueeze(0), {.border = border}), 1e-4);
    const std::vector<int64_t> volume{1, 1, 4, 20, 120};
    EXPECT_LT(gradient_error(y_pred.view(volume), y.view(volume),
                             {.kernel_size = {3, 5, 19}, .ndims = 3, .border = border}),
              1e-4);
  }
}

TEST_P(Emulated, MatchesTheHostAcrossScalesAndWithLuma) {
  const at::Tensor a = random_tensor({2, 3, 23, 271}, 1);
  const at::Tensor b = a.lerp(random_tensor(a.sizes(), 2), 0.3);
  for (const char* convention : {"wang", "pytorch_msssim", "torchmetrics"}) {
    const metrics::MSSSIMOptions options{
        .convention = convention, .luma = "y_rounded", .weights = {0.5, 0.5}};
    EXPECT_NEAR(metrics::MS_SSIM(options).update(a.to(y.device()), b.to(y.device())).compute(),
                metrics::MS_SSIM(options).update(a, b).compute(), 1e-6);
  }
}

TEST_P(Emulated, CountsAndReducesAsPlainOpsDo) {
  for (uint64_t seed = 0; seed < 14; ++seed) check_streaming_kernels(seed, 6000, y.device());
}

TEST_P(Emulated, FoldsMoreImagesThanABlockHasThreads) {
  const at::Tensor a = random_tensor({530, 3}).to(y.device());
  const at::Tensor b = random_tensor({530, 3}, 1).to(y.device());
  EXPECT_NEAR(metrics::PSNR().update(a, b).compute(), reference_psnr(a, b, 1), 1e-6);
}

TEST_P(Emulated, GivesTheSameBitsInEitherOrder) {
  const double first = metrics::SSIM().update(y_pred, y).compute();
  emulator_reverse(!GetParam());
  EXPECT_EQ(metrics::SSIM().update(y_pred, y).compute(), first);
}

TEST_P(Emulated, WarmUpdateIsTwoLaunchesAndNothingElse) {
  metrics::SSIM ssim;
  metrics::PSNR psnr;
  for (Metric* metric : std::initializer_list<Metric*>{&ssim, &psnr}) {
    metric->update(y_pred, y);
    sim::take_counts();
    metric->update(y_pred, y);
    const sim::Counts counts = sim::take_counts();
    EXPECT_EQ(counts.launches, 2);
    EXPECT_EQ(counts.ops + counts.copies() + counts.waits + counts.copy_waits, 0);
  }
}

TEST_P(Emulated, AFailedLaunchOrAllocationLeavesTheState) {
  metrics::SSIM ssim;
  ssim.update(y_pred, y);
  for (const int launch : {0, 1}) {
    emulator_fail_after(launch);
    EXPECT_THAT(message_of<c10::Error>([&] { ssim.update(y, y); }), HasSubstr("planted failure"));
  }
  sim_fail_after(0);
  EXPECT_THROW(ssim.update(y, y), c10::OutOfMemoryError);
  sim_fail_after(-1);
  EXPECT_NEAR(ssim.compute(), expected, 1e-6);
}

TEST_P(Emulated, ADeviceWithoutCodeTakesTheATenFormWithOneWarning) {
  emulator_fail_after(0);
  EXPECT_NEAR(metrics::SSIM().update(y_pred, y).update(y_pred, y).compute(), expected, 1e-6);
  EXPECT_EQ(sim::take_counts().launches, 0);
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("TORCH_CUDA_ARCH_LIST")));
}

TEST_P(Emulated, CudaWithoutNvccWarnsOnce) {
  kernels::register_kernels(at::kCUDA, nullptr);
  for (const char* device : {"cuda:0", "cuda:0", "cuda:1"}) {
    EXPECT_EQ(kernels::usable_kernels(c10::Device(device)), nullptr);
  }
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("without nvcc")));
}

TEST_P(Emulated, OnlyAWarmUpdateOfResidentInputsMayBeCaptured) {
  if (![](auto stream) { return requires { stream.is_capturing(); }; }(new_stream()))
    GTEST_SKIP() << "this torch cannot ask the simulator about a capture";
  metrics::SSIM warm;
  warm.update(y_pred, y).reset();
  metrics::PSNR kept({.per_sample = true});
  kept.update(y_pred, y);
  const at::Tensor on_host = y.cpu();
  const at::Tensor doubles_pred = y_pred.to(at::kDouble);
  const at::Tensor doubles = y.to(at::kDouble);
  c10::Stream(c10::Stream::DEFAULT, y.device()).synchronize();  // as torch does before a capture
  {
    const c10::StreamGuard side(new_stream());
    sim_set_capturing(true);
    const auto refusal = [](auto call) { return message_of<c10::Error>(call); };
    EXPECT_THAT(refusal([&] { metrics::PSNR().update(y_pred, y); }),
                HasSubstr("before the capture"));
    EXPECT_THAT(refusal([&] { warm.update(y_pred, on_host); }), HasSubstr("before the capture"));
    EXPECT_THAT(refusal([&] { kept.update(y_pred, y); }), HasSubstr("cannot be captured"));
    warm.update(y_pred, y);
    warm.update(doubles_pred, doubles);  // another kernel, which needs nothing more on the device
    sim_set_capturing(false);
    side.current_stream().synchronize();
  }
  EXPECT_NEAR(warm.compute(), expected, 1e-6);
  // A replay could follow unseen, so the device is asked whether there is data.
  EXPECT_TRUE(warm.reset().compute_tensor().isnan().item<bool>());
  EXPECT_THROW(warm.compute(), NotComputableError);
}

// The emulator must catch the mistakes that the tests above rely on it to catch.

void rotate(int* values, bool with_barrier) {
  __shared__ int staged[64];
  staged[threadIdx.x] = values[threadIdx.x];
  if (with_barrier) __syncthreads();
  values[threadIdx.x] = staged[(threadIdx.x + 1) % 64];
}

bool rotates_correctly(size_t size, bool with_barrier, int first) {
  std::vector<int> values(size);
  std::iota(values.begin(), values.end(), first);
  std::vector<int> wanted = values;
  std::ranges::rotate(wanted, wanted.begin() + 1);
  const cudaLaunchConfig_t config{.gridDim = {1}, .blockDim = {64}, .stream = nullptr};
  cudaLaunchKernelEx(&config, rotate, values.data(), with_barrier);
  return values == wanted;
}

TEST_P(Emulated, CatchesARemovedBarrierAndAnOverrun) {
  EXPECT_TRUE(rotates_correctly(64, true, 100));
  EXPECT_FALSE(rotates_correctly(64, false, 200));
  EXPECT_DEATH(rotates_correctly(63, true, 300), "heap-buffer-overflow");
}

}  // namespace
}  // namespace devmetrics::testing
