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

struct LaterPsnrOptions : metrics::PSNROptions {
  int64_t added = 3;

  static void fields(auto& self, auto visit) {
    PSNROptions::fields(self, visit);
    visit("added", self.added);
  }
};

/// PSNR as a later release might have it: with one more option, and one more slot.
class LaterPsnr : public MetricOf<LaterPsnr, LaterPsnrOptions, Metric> {
 public:
  LaterPsnr(const StateDict& today, StateSpec added, int64_t option = 3)
      : MetricOf("PSNR", {metrics::PSNR({.per_sample = true}).options(), option}),
        added_(declare(std::move(added))) {
    for (const auto& [name, tensor] : today.state) {
      if (name == "samples") continue;
      const at::ScalarType dtype = tensor.scalar_type();
      slots_[name] =
          declare(tensor.dim() > 0     ? StateSpec::list(name, dtype, tensor.sizes().slice(1).vec())
                  : dtype == at::kLong ? StateSpec::count(name)
                                       : StateSpec::sum(name));
    }
  }

 private:
  void check(const Batch& /*batch*/) const override {}
  void accumulate(const Batch& /*batch*/, State& /*state*/) const override {}
  at::Tensor finish(const State& state) const override {
    return state.sum(slots_.at("total")).div(state.sum(slots_.at("weight"))).add(state[added_]);
  }

  Slot added_;
  std::map<std::string, Slot> slots_;
};

TEST_F(Kinds, AFileOpensInAMetricThatHasGainedAnOptionAndASlot) {
  const fs::path fixture = fs::path(DEVMETRICS_FIXTURES) / "format1/psnr.state";
  const StateDict today = metrics::PSNR({.per_sample = true}).load(fixture).state_dict();
  const StateSpec flag = StateSpec::fault("added", "a new check failed");
  EXPECT_NEAR(LaterPsnr(today, flag).load(fixture).compute(), 30, 1e-9);
  EXPECT_THAT(warnings, ::testing::IsEmpty());

  EXPECT_NEAR(LaterPsnr(today, StateSpec::sum("added")).load(fixture).compute(), 30, 1e-9);
  EXPECT_THAT(warnings, ::testing::ElementsAre(HasSubstr("before the metric kept 'added'")));

  EXPECT_THAT(message_of<c10::ValueError>([&] { LaterPsnr(today, flag, 4).load(fixture); }),
              HasSubstr("has the options (added=3), but this metric has (added=4)"));
}

TEST_F(Kinds, AWrapperFillsInItsBaseMetricsOptionsButTheChecksumStillHolds) {
  metrics::SubgroupMetric slices({.base_metric = std::make_shared<metrics::Accuracy>()});
  StateDict edited = slices.state_dict();
  ASSERT_EQ(
      std::erase_if(edited.options, [](const auto& each) { return each.first == "is_multilabel"; }),
      1);
  EXPECT_THAT(message_of<c10::ValueError>([&] { slices.load_state_dict(edited); }),
              HasSubstr("checksum"));
}

}  // namespace
}  // namespace devmetrics::testing
