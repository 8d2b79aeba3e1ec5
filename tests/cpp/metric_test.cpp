// The C++ face of the metrics. The contract that all of them keep is in tests/python.
#include <thread>

#include "devmetrics/devmetrics.h"
#include "reference.h"
#include "support.h"

namespace devmetrics::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

class Metrics : public SimulatorTest {
 protected:
  at::Tensor y = random_tensor({2, 3, 16, 20});
  at::Tensor y_pred = y.lerp(random_tensor(y.sizes(), 1), 0.2);
  double expected = reference_ssim(y_pred, y, {});
};

TEST_F(Metrics, ReadAsTheDesignWritesThem) {
  EXPECT_NEAR(::metrics::SSIM().update(y_pred, y).compute(), expected, 1e-6);
  ::metrics::SSIM ssim({.data_range = 255.0, .device = sim::kType});
  const at::Tensor lazy = ssim.update(y_pred.mul(255), y.mul(255)).compute_tensor();
  EXPECT_EQ(lazy.device(), sim::device(0));
  EXPECT_NEAR(lazy.item<double>(), expected, 1e-6);
}

TEST_F(Metrics, WorkThroughTheBase) {
  const std::unique_ptr<Metric> ssim = std::make_unique<metrics::SSIM>();
  const std::unique_ptr<Metric> copy = ssim->update(y_pred, y).clone();
  ssim->reset();
  EXPECT_THROW(ssim->compute(), NotComputableError);
  EXPECT_NEAR(copy->compute().item<double>(), expected, 1e-6);
  EXPECT_THROW(copy->merge(metrics::PSNR()), c10::TypeError);
}

TEST_F(Metrics, CloneByValue) {
  metrics::SSIM ssim;
  metrics::SSIM copy = ssim.update(y_pred, y).clone();
  EXPECT_NEAR(copy.update(y, y).compute(), (expected + 1) / 2, 1e-6);
  EXPECT_NEAR(ssim.compute(), expected, 1e-6);
}

TEST_F(Metrics, KeepSamplesAndTakeMasks) {
  metrics::SSIM ssim({.convention = "wang", .per_sample = true});
  const at::Tensor ids = random_tensor({2}).mul(1000).to(at::kLong);
  const at::Tensor mask = y.ge(0);
  mask[0].fill_(false);
  const Samples worst = ssim.update(y_pred, y, {.mask = mask, .ids = ids}).worst(5);
  EXPECT_TRUE(worst.ids.equal(ids.slice(0, 1)));
  EXPECT_NEAR(worst.scores.item<double>(),
              reference_ssim(y_pred.slice(0, 1), y.slice(0, 1), {.border = "valid"}), 1e-6);
}

TEST_F(Metrics, NameABadArgument) {
  EXPECT_THAT(message_of<c10::ValueError>([] { metrics::SSIM({.kernel_size = {3, 4}}); }),
              HasSubstr("kernel_size"));
  EXPECT_THAT(message_of<c10::ValueError>([&] { metrics::PSNR().update(y_pred, at::Tensor()); }),
              HasSubstr("y is an undefined"));
}

TEST_F(Metrics, WarnOnceAboutTheRange) {
  metrics::PSNR().update(y_pred, y.mul(2)).update(y_pred, y.mul(3)).compute();
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("data_range")));
}

TEST_F(Metrics, LoseNoUpdateFromSeveralThreads) {
  metrics::SSIM ssim;
  const at::Tensor on_device = y.to(sim::device(1));
  std::jthread host([&] {
    for (int i = 0; i < 60; ++i) ssim.update(y_pred, y);
  });
  for (int i = 0; i < 20; ++i) ssim.update(on_device, on_device).compute();
  host.join();
  EXPECT_NEAR(ssim.compute(), ((3 * expected) + 1) / 4, 1e-6);
}

TEST_F(Metrics, MatchFloat64InTheirATenForm) {
  for (uint64_t seed = 0; seed < 60; ++seed) {
    const RandomCase input(seed, 30, sim::device(1));
    SCOPED_TRACE(c10::str("seed ", seed, ": ", input.describe()));
    EXPECT_NEAR(metrics::SSIM(input.options).update(input.y_pred, input.y).compute(),
                reference_ssim(input.y_pred, input.y, input.options), input.tolerance());
  }
}

}  // namespace
}  // namespace devmetrics::testing
