#include "support.h"

#include <ATen/CPUGeneratorImpl.h>
#include <ATen/ops/rand.h>
#include <c10/core/impl/VirtualGuardImpl.h>

namespace devmetrics::testing {

at::Tensor random_tensor(at::IntArrayRef shape, uint64_t seed) {
  return at::rand(shape, at::detail::createCPUGenerator(seed));
}

bool equal_on_host(const at::Tensor& a, const at::Tensor& b) { return a.cpu().equal(b.cpu()); }

void SimulatorTest::SetUp() {
  sim_set_device(0);
  sim_fail_after(-1);
  sim::take_counts();
}

void SimulatorTest::TearDown() { EXPECT_EQ(sim_take_hazards(), 0); }

c10::Stream new_stream() {
  return c10::impl::VirtualGuardImpl(sim::kType).getNewStream(sim::device(0));
}

}  // namespace devmetrics::testing
