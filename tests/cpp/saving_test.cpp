#include <fstream>

#include "devmetrics/devmetrics.h"
#include "every_kind.h"
#include "support.h"

namespace devmetrics::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::HasSubstr;

class Kinds : public SimulatorTest {
 protected:
  void TearDown() override {
    fs::remove(file);
    SimulatorTest::TearDown();
  }

  Metric& feed(Metric& metric, int64_t start, int64_t end, c10::Device device = at::kCPU) const {
    return metric.update(task.slice(0, start, end).to(device), y.slice(0, start, end).to(device));
  }
  bool holds_all(const Metric& metric) const { return EveryKind::is_of(metric.compute(), y); }

  // Raw squares would lose every digit of the variance.
  at::Tensor y = random_tensor({9, 3}).to(at::kDouble).sub(1e8);
  at::Tensor task = random_tensor({9, 1});
  fs::path file = fs::path(::testing::TempDir()) / c10::str("devmetrics-", getpid());
};

TEST_F(Kinds, MergeAcrossBatchesDevicesAndMetrics) {
  EveryKind first;
  EveryKind second;
  feed(feed(first, 0, 1), 1, 4);
  feed(feed(second, 4, 6, sim::device(1)), 6, 9, sim::device(1));
  EXPECT_TRUE(holds_all(first.merge(second)));
  EXPECT_TRUE(holds_all(first.clone()->to(sim::device(0))));
}

TEST_F(Kinds, SurviveAFile) {
  EveryKind saved;
  feed(saved, 0, 5, sim::device(0)).save(file);
  EveryKind loaded;
  EXPECT_TRUE(holds_all(feed(loaded.load(file), 5, 9)));
}

TEST_F(Kinds, RefuseAnotherShapeOrTaskUntilAReset) {
  EveryKind metric;
  EveryKind narrower;
  feed(metric, 0, 9);
  narrower.update(task, y.slice(1, 1));
  const auto refusal = [](auto call) { return message_of<c10::ValueError>(call); };
  EXPECT_THAT(refusal([&] { metric.update(task, y.slice(1, 1)); }), HasSubstr("shape [2]"));
  EXPECT_THAT(refusal([&] { metric.merge(narrower); }), HasSubstr("shape [2]"));
  EXPECT_THAT(refusal([&] { metric.update(y.to(sim::kType), y); }), HasSubstr("the task is 3"));
  EXPECT_TRUE(holds_all(metric));
  EXPECT_TRUE(holds_all(narrower.reset().update(y.abs(), y)));
}

TEST_F(Kinds, CppOpensAndRewritesPythonsFile) {
  const fs::path fixture = fs::path(DEVMETRICS_FIXTURES) / "format1/psnr.state";
  metrics::PSNR psnr({.per_sample = true});
  EXPECT_NEAR(psnr.load(fixture).compute(), 30, 1e-9);
  psnr.save(file);
  const auto bytes = [](const fs::path& path) {
    std::ifstream stream(path, std::ios::binary);
    return std::string(std::istreambuf_iterator<char>(stream), {});
  };
  EXPECT_EQ(bytes(file), bytes(fixture));
}

}  // namespace
}  // namespace devmetrics::testing
