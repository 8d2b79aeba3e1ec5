#include "devmetrics/arbiter.h"

#include <ATen/record_function.h>
#include <c10/core/InferenceMode.h>
#include <c10/core/StreamGuard.h>

#include <thread>

#include "support.h"

namespace devmetrics::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using Arbiter = SimulatorTest;

const c10::Device kHost = at::kCPU;
const c10::Device kFirst = sim::device(0);
const c10::Device kSecond = sim::device(1);

struct Row {
  c10::Device kernel, y_pred, y, runs_on;
  int uploads, crossings;
  bool warns = false;
};

class PolicyRow : public SimulatorTest, public ::testing::WithParamInterface<Row> {};

TEST_P(PolicyRow, MovesWhatItExplains) {
  const Row& row = GetParam();
  const DeviceArbiter arbiter;
  const at::Tensor values = random_tensor({5});
  const at::Tensor kernel = values.to(row.kernel);
  const at::Tensor y_pred = values.mul(2).to(row.y_pred);
  const at::Tensor y = values.mul(3).to(row.y);
  sim::take_counts();

  const Decision decision = arbiter.explain(kernel, y_pred, y);
  EXPECT_EQ(sim::take_counts().copies(), 0);
  const auto [w, a, b] = arbiter.place(kernel, y_pred, y);
  const sim::Counts counts = sim::take_counts();

  EXPECT_EQ(decision.device, row.runs_on);
  EXPECT_EQ(decision.moves_kernel, !w.is_same(kernel));
  EXPECT_EQ(decision.moves_inputs, !a.is_same(y_pred) || !b.is_same(y));
  EXPECT_EQ(decision.warns, row.warns);
  EXPECT_EQ(counts.host_to_device, row.uploads);
  EXPECT_EQ(counts.device_to_device, row.crossings);
  EXPECT_EQ(counts.waits, 0);
  const Ledger ledger = arbiter.ledger();
  EXPECT_EQ(ledger.host_to_device, (Traffic{row.uploads, 20L * row.uploads}));
  EXPECT_EQ(ledger.device_to_device, (Traffic{row.crossings, 20L * row.crossings}));
  EXPECT_EQ(ledger.skipped, 3 - row.uploads - row.crossings);
  for (const auto& [placed, original] : {std::pair(w, kernel), {a, y_pred}, {b, y}}) {
    EXPECT_EQ(placed.device(), row.runs_on);
    EXPECT_TRUE(equal_on_host(placed, original));
  }

  arbiter.place(kernel, y_pred, y);
  EXPECT_EQ(warnings.size(), row.warns ? 1 : 0);
}

INSTANTIATE_TEST_SUITE_P(Table, PolicyRow,
                         ::testing::Values(Row{kHost, kHost, kHost, kHost, 0, 0},
                                           Row{kSecond, kSecond, kSecond, kSecond, 0, 0},
                                           Row{kHost, kSecond, kSecond, kSecond, 1, 0},
                                           Row{kSecond, kHost, kHost, kSecond, 2, 0, true},
                                           Row{kFirst, kSecond, kSecond, kSecond, 0, 1},
                                           Row{kHost, kHost, kSecond, kSecond, 2, 0},
                                           Row{kSecond, kSecond, kHost, kSecond, 1, 0},
                                           Row{kFirst, kHost, kSecond, kSecond, 1, 1}));

TEST_F(Arbiter, RefusesTwoAcceleratorsByName) {
  const DeviceArbiter arbiter;
  const at::Tensor tensor = random_tensor({2});
  EXPECT_THAT(message_of<c10::ValueError>(
                  [&] { arbiter.place(tensor, tensor.to(kFirst), tensor.to(kSecond)); }),
              AllOf(HasSubstr("sim:0"), HasSubstr("sim:1")));
  EXPECT_TRUE(arbiter.explain(kHost, kFirst, kSecond).refused);
  EXPECT_EQ(arbiter.ledger().copies(), 0);
}

TEST(Policy, DecidesForDevicesThatThisMachineLacks) {
  const c10::Device gpu(at::kCUDA, 7);
  const Decision decision = Policy().decide(kHost, {gpu, gpu});
  EXPECT_EQ(decision.device, gpu);
  EXPECT_TRUE(decision.moves_kernel);
  EXPECT_FALSE(decision.moves_inputs);
  EXPECT_EQ(Policy().decide(gpu, {}).device, gpu);
}

TEST_F(Arbiter, ResolvesToEachThreadsCurrentDevice) {
  EXPECT_EQ(DeviceArbiter::resolve(sim::device()), kFirst);
  sim_set_device(1);
  EXPECT_EQ(DeviceArbiter::resolve(sim::device()), kSecond);
  std::thread([] { EXPECT_EQ(DeviceArbiter::resolve(sim::device()), kFirst); }).join();
  EXPECT_EQ(DeviceArbiter::resolve(c10::Device(at::kCPU, 0)), kHost);
}

TEST_F(Arbiter, NamesADeviceThatIsMissing) {
  for (const char* name : {"sim:2", "cuda:99", "xla:0"}) {
    EXPECT_THAT(message_of<c10::ValueError>([&] { DeviceArbiter::resolve(c10::Device(name)); }),
                HasSubstr(name));
  }
}

TEST_F(Arbiter, CallsNoOpForTensorsInPlace) {
  static int ops = 0;
  const DeviceArbiter arbiter;
  const at::Tensor tensor = random_tensor({2}).to(kFirst);
  const auto count = [](const at::RecordFunction&) -> std::unique_ptr<at::ObserverContext> {
    ++ops;
    return nullptr;
  };
  const at::CallbackHandle handle = at::addThreadLocalCallback(at::RecordFunctionCallback(count));
  arbiter.place(tensor, tensor, tensor);
  arbiter.to(tensor, sim::device());
  EXPECT_EQ(ops, 0);
  tensor.to(kFirst);
  EXPECT_GT(ops, 0);
  at::removeCallback(handle);
}

TEST_F(Arbiter, MovesAnInputGivenTwiceOnce) {
  const at::Tensor tensor = random_tensor({2});
  const DeviceArbiter arbiter;
  const auto [w, a, b] = arbiter.place(tensor.to(kFirst), tensor, tensor);
  EXPECT_TRUE(a.is_same(b));
  EXPECT_EQ(arbiter.ledger().copies(), 1);
}

TEST_F(Arbiter, LetsTheCallerReuseAnUploadedBuffer) {
  for (const int64_t size : {4, 1 << 20}) {
    const at::Tensor values = random_tensor({size});
    const at::Tensor pinned = values.pin_memory();
    sim::take_counts();
    const at::Tensor moved = DeviceArbiter().to(pinned, kFirst);
    pinned.zero_();
    EXPECT_EQ(sim::take_counts().waits, 0);
    EXPECT_TRUE(equal_on_host(moved.clone(), values));
  }
}

TEST_F(Arbiter, SendsAKeptKernelToEachDeviceOnce) {
  const DeviceArbiter arbiter;
  const at::Tensor taps = random_tensor({3});
  const at::Tensor original = taps.clone();
  const Kernel kernel = arbiter.keep(taps);
  taps.zero_();
  const std::array inputs{taps.to(kFirst), taps.to(kSecond), taps};
  sim::take_counts();

  std::vector<std::jthread> threads;
  threads.reserve(4);
  for (int thread = 0; thread < 4; ++thread) {
    threads.emplace_back([&] {
      for (int i = 0; i < 300; ++i) arbiter.place(kernel, inputs.at(i % 3));
    });
  }
  threads.clear();
  const at::Tensor doubles = arbiter.replica(kernel, kSecond, at::kDouble);

  EXPECT_EQ(sim::take_counts().copies(), 2);
  EXPECT_EQ(arbiter.ledger().skipped, (4 * 300 * 2) - 2);
  EXPECT_EQ(kernel.device(), kHost);
  EXPECT_TRUE(equal_on_host(doubles, original.to(at::kDouble)));
}

TEST_F(Arbiter, GivesReplicasThatAnyStreamAndAutogradCanUse) {
  const DeviceArbiter arbiter;
  const Kernel kernel = arbiter.keep(random_tensor({3}));
  {
    const c10::InferenceMode inference;
    EXPECT_FALSE(arbiter.replica(kernel, kFirst).is_inference());
  }
  const c10::StreamGuard side(new_stream());
  EXPECT_TRUE(arbiter.replica(kernel, kFirst).sum().defined());
}

TEST_F(Arbiter, WrapsAKernelFunction) {
  const DeviceArbiter arbiter;
  const auto combine = arbiter.place(
      [](const at::Tensor& w, const at::Tensor& a, double gain, const at::Tensor& b, int& device) {
        device = sim_current_device();
        return w.mul(a).sub(b, gain);
      });
  const at::Tensor w = random_tensor({4}, 1);
  const at::Tensor a = random_tensor({4}, 2);
  const at::Tensor b = random_tensor({4}, 3);
  int device_inside = -1;
  const at::Tensor result = combine(arbiter.keep(w), a, 2.0, b.to(kSecond), device_inside);
  EXPECT_EQ(device_inside, 1);
  EXPECT_EQ(sim_current_device(), 0);
  EXPECT_TRUE(equal_on_host(result, w.mul(a).sub(b, 2.0)));
}

}  // namespace
}  // namespace devmetrics::testing
