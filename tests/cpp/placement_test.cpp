// Nests, foreign memory, prefetch and watch from C++. tests/python has the finer points.
#include <ATen/core/ivalue.h>
#include <ATen/record_function.h>
#include <c10/core/StreamGuard.h>
#include <torch/data/example.h>

#include <map>
#include <ranges>
#include <sstream>

#include "devmetrics/devmetrics.h"
#include "support.h"

namespace devmetrics::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

class Placing : public SimulatorTest {
 protected:
  DeviceArbiter arbiter;
  c10::Device device = sim::device(0);
  at::Tensor a = random_tensor({2, 3}, 1);
  at::Tensor b = random_tensor({4}, 2);
};

TEST_F(Placing, WillCopyAgreesWithTo) {
  for (const at::Tensor& x : {a, a.t(), a.to(device), a.to(device).t(), a[0].expand({2, 3})}) {
    for (const c10::Device target : {c10::Device("cpu:0"), sim::device(), sim::device(1)}) {
      for (const at::ScalarType dtype : {at::kFloat, at::kInt}) {
        for (const bool contiguous : {false, true}) {
          EXPECT_EQ(arbiter.will_copy(x, target, dtype, contiguous),
                    !arbiter.to(x, target, dtype, contiguous).is_same(x));
        }
      }
    }
  }
}

TEST_F(Placing, MovesStandardContainersInOneCopy) {
  const at::Tensor labels = b.mul(9).to(at::kLong);
  const std::tuple nest{
      std::map<std::string, std::vector<at::Tensor>>{{"key", {a, at::Tensor(), a.neg()}}},
      std::optional(a), std::string("text"), std::vector<bool>{true},
      std::array{torch::data::Example<>{b, labels}}};
  EXPECT_TRUE(arbiter.will_copy(nest, sim::kType));
  const auto moved = arbiter.to(nest, sim::kType, at::kDouble);
  EXPECT_FALSE(arbiter.will_copy(moved, sim::kType, at::kDouble));
  EXPECT_EQ(sim::take_counts().copies(), 1);
  const auto& [map, optional, text, flags, examples] = moved;
  EXPECT_TRUE(map.at("key")[0].is_same(*optional));
  EXPECT_TRUE(equal_on_host(*optional, a.to(at::kDouble)));
  EXPECT_EQ(examples[0].target.device(), device);
  EXPECT_TRUE(equal_on_host(examples[0].target, labels));
  EXPECT_EQ(examples[0].target.scalar_type(), at::kLong);
}

TEST_F(Placing, MovesAnIValueAndLeavesTheOriginal) {
  c10::Dict<std::string, c10::List<at::Tensor>> dict;
  dict.insert("key", c10::List<at::Tensor>({a}));
  const c10::IValue moved = arbiter.to(c10::IValue(std::tuple(dict, b, 3)), device);
  const auto& items = moved.toTupleRef().elements();
  EXPECT_EQ(items[0].toGenericDict().at("key").toTensorList().get(0).device(), device);
  EXPECT_TRUE(equal_on_host(items[1].toTensor(), b));
  EXPECT_TRUE(dict.at("key").get(0).is_cpu());
}

TEST_F(Placing, BorrowsARawPointerAndHoldsItsOwner) {
  auto values = std::make_shared<std::vector<float>>(std::vector<float>{0, 1, 2, 3, 4, 5});
  const float* data = values->data();
  const std::weak_ptr<const void> alive = values;
  at::Tensor tensor = arbiter.borrow({.data = data, .sizes = {2, 3}, .owner = std::move(values)});
  EXPECT_EQ(tensor.const_data_ptr(), data);
  EXPECT_TRUE(arbiter.borrow({.data = data + 3, .sizes = {2, 3}, .strides = {-3, 1}})
                  .equal(tensor.flip(0)));
  EXPECT_EQ(arbiter.ledger().reasons, (Reasons{.contiguity = 1}));
  EXPECT_FALSE(alive.expired());
  tensor.reset();
  EXPECT_TRUE(alive.expired());
  EXPECT_THROW(arbiter.borrow({.sizes = {2}}), c10::ValueError);
  EXPECT_THROW(arbiter.borrow({.data = &a, .sizes = {2}, .strides = {1, 1}}), c10::ValueError);
}

TEST_F(Placing, HoldsTheOwnerWhileATransferOnAnyStreamReadsIt) {
  auto foreign = std::make_shared<at::Tensor>(b.to(device));
  const std::weak_ptr<const void> alive = foreign;
  const void* data = foreign->const_data_ptr();
  at::Tensor tensor =
      arbiter.borrow({.data = data, .sizes = {4}, .device = device, .owner = std::move(foreign)});
  const c10::Stream side = new_stream();
  at::Tensor download;
  {
    const c10::StreamGuard guard(side);
    download = arbiter.to(tensor, device).to(at::kCPU, at::kFloat, /*non_blocking=*/true);
  }
  sim::take_counts();
  tensor.reset();
  EXPECT_FALSE(alive.expired());
  EXPECT_EQ(sim::take_counts().waits, 0);
  side.synchronize();
  arbiter.to(a, device);
  EXPECT_TRUE(alive.expired());
  EXPECT_TRUE(download.equal(b));
}

TEST_F(Placing, PrefetchesOneAheadAndDefersTheLoadersError) {
  std::vector<std::string> log;
  const at::Tensor buffer = random_tensor({100000}).pin_memory();
  auto loader = std::views::iota(0, 9) | std::views::transform([&](int index) {
                  if (index == 3) throw std::out_of_range("the loader failed");
                  log.push_back(c10::str("load ", index));
                  return std::pair(buffer.fill_(index), index);
                });
  EXPECT_EQ(message_of<std::out_of_range>([&] {
              for (const auto& [image, index] : arbiter.prefetch(loader, sim::kType)) {
                EXPECT_EQ(image.device(), device);
                log.push_back(c10::str("use ", image.max().item<int>()));
              }
            }),
            "the loader failed");
  EXPECT_THAT(log, ElementsAre("load 0", "load 1", "use 0", "load 2", "use 1", "use 2"));
}

TEST_F(Placing, PrefetchPassesThroughOnTheHost) {
  int count = 0;
  for (const at::Tensor& batch : arbiter.prefetch(std::vector{a, b}, at::kCPU)) {
    EXPECT_TRUE(batch.is_same(count++ == 0 ? a : b));
  }
  EXPECT_EQ(count, 2);
}

TEST_F(Placing, MetricsTakeAnArbiter) {
  metrics::PSNR psnr({.device = device, .arbiter = DeviceArbiter(Policy::strict())});
  EXPECT_THAT(message_of<c10::ValueError>([&] { psnr.update(a, a); }), HasSubstr("strict"));
}

TEST_F(Placing, AWatchPrintsItsTableAndLeavesNoCallback) {
  std::ostringstream report;
  {
    const Watch seen = watch(&report);
    b.to(device).sum().item();
    EXPECT_TRUE(at::hasCallbacks());
  }
  EXPECT_FALSE(at::hasCallbacks());
  EXPECT_EQ(report.str(),
            "direction     op    blocks  count  bytes\n"
            "cpu -> sim:0  copy  yes         1     16\n"
            "sim:0 -> cpu  item  yes         1      4\n");
}

TEST_F(Placing, AGuardThrowsAtOnceOrOnClosing) {
  const auto guarded = [](auto action) {
    return message_of<c10::Error>([&] {
      const TransferGuard guard = transfer_guard(GuardLevel::kDisallow);
      action();
    });
  };
  EXPECT_THAT(guarded([&] { a.to(device), arbiter.to(b, device); }),
              HasSubstr("a copy of 16 bytes"));
  EXPECT_THAT(guarded([&] { a.to(device); }), HasSubstr("cpu -> sim:0"));
  EXPECT_EQ(guarded([&] { arbiter.to(a, at::kCPU, at::kDouble); }), "");
}

}  // namespace
}  // namespace devmetrics::testing
