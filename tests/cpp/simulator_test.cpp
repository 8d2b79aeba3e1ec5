// The simulator must catch the mistakes that other tests rely on it to catch.
#include <c10/core/Event.h>
#include <c10/core/StreamGuard.h>

#include "support.h"

namespace devmetrics::testing {
namespace {

using Simulator = SimulatorTest;

TEST_F(Simulator, CountsCopiesAndWaits) {
  const at::Tensor tensor = random_tensor({4}).to(sim::device(0)).to(sim::device(1));
  tensor.sum().item();
  const sim::Counts counts = sim::take_counts();
  EXPECT_EQ(counts.host_to_device, 1);
  EXPECT_EQ(counts.device_to_device, 1);
  EXPECT_EQ(counts.waits, 2);
}

TEST_F(Simulator, RefusesMixedDevices) {
  const at::Tensor tensor = random_tensor({4});
  EXPECT_THROW(tensor.to(sim::device(0)).add(tensor), c10::Error);
}

TEST_F(Simulator, LeavesADownloadUndoneUntilAWait) {
  const at::Tensor tensor = random_tensor({4});
  const at::Tensor on_device = tensor.to(sim::device(0));
  const at::Tensor back = on_device.to(at::kCPU, at::kFloat, /*non_blocking=*/true);
  EXPECT_TRUE(back.isnan().all().item<bool>());
  c10::Stream(c10::Stream::DEFAULT, sim::device(0)).synchronize();
  EXPECT_TRUE(back.equal(tensor));
}

TEST_F(Simulator, ReadsAPinnedSourceLate) {
  const at::Tensor pinned = random_tensor({4}).pin_memory();
  const at::Tensor on_device = pinned.to(sim::device(0), at::kFloat, /*non_blocking=*/true);
  pinned.zero_();
  EXPECT_EQ(on_device.sum().item<double>(), 0);
}

TEST_F(Simulator, SeesARace) {
  const at::Tensor tensor = random_tensor({4}).to(sim::device(0)).neg();
  const c10::Stream side = new_stream();
  const c10::StreamGuard guard(side);
  tensor.sum().item();
  EXPECT_GT(sim_take_hazards(), 0);
}

TEST_F(Simulator, SeesAnEarlyFree) {
  at::Tensor tensor = random_tensor({4}).to(sim::device(0));
  const c10::StreamGuard guard(new_stream());
  tensor.sum();
  EXPECT_EQ(sim_take_hazards(), 0);
  tensor.reset();
  EXPECT_EQ(sim_take_hazards(), 1);
}

}  // namespace
}  // namespace devmetrics::testing
