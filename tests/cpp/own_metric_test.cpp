// What a user's metric may declare, and what it may do in its own functions.
#include <future>

#include "devmetrics/devmetrics.h"
#include "support.h"

namespace devmetrics::testing {
namespace {

using ::testing::HasSubstr;

/// Keeps y_pred in the slot that it is given, and calls `hook` from its own functions.
class Keeper : public Metric {
 public:
  explicit Keeper(StateSpec spec) : Metric("Keeper", {}, {}), kept_(declare(std::move(spec))) {}

  std::function<void()> hook = [] {};

 private:
  void check(const Batch& /*batch*/) const override {}

  void accumulate(const Batch& batch, State& state) const override {
    state.add(kept_, batch.y_pred);
    state[State::kSamples].add_(batch.y_pred.size(0));
    hook();
  }

  at::Tensor finish(const State& state) const override {
    hook();
    return state[kept_];
  }

  std::unique_ptr<Metric> copy() const override { return std::make_unique<Keeper>(*this); }

  Slot kept_;
};

class Namesake : public Keeper {
 public:
  using Keeper::Keeper;
};

StateSpec list_of(at::ScalarType dtype) { return StateSpec::list("kept", dtype); }

TEST(OwnMetric, AListOfAnyUsualDtypeSavesAndLoads) {
  const auto file =
      std::filesystem::path(::testing::TempDir()) / c10::str("devmetrics-list-", getpid());
  for (const auto dtype : {at::kHalf, at::kBFloat16, at::kChar, at::kShort, at::kBool}) {
    const at::Tensor values = at::tensor({1, 0, 3}).to(dtype);
    Keeper(list_of(dtype)).update(values, values).save(file);
    EXPECT_TRUE(Keeper(list_of(dtype)).load(file).compute().equal(values)) << dtype;
  }
  std::filesystem::remove(file);
}

TEST(OwnMetric, ASlotThatCouldNotBeSavedIsRefused) {
  const auto refusal = [](const StateSpec& spec) {
    return message_of<c10::ValueError>([&] { const Keeper refused(spec); });
  };
  EXPECT_THAT(refusal(StateSpec::count("samples")), HasSubstr("has 'samples' already"));
  EXPECT_THAT(refusal(StateSpec::count("hits/misses")), HasSubstr("has '/' or '#' in its name"));
  EXPECT_THAT(refusal(list_of(at::kQInt8)), HasSubstr("its kind cannot hold"));
}

TEST(OwnMetric, OnlyOneClassWithOneStateMerges) {
  Keeper floats(list_of(at::kFloat));
  EXPECT_THAT(message_of<c10::TypeError>([&] { floats.merge(Namesake(list_of(at::kFloat))); }),
              HasSubstr("of another class"));
  EXPECT_THAT(message_of<c10::ValueError>([&] { floats.merge(Keeper(list_of(at::kLong))); }),
              HasSubstr("a different state"));
}

TEST(OwnMetric, AnErrorAfterItsFirstWriteChangesNothing) {
  const at::Tensor values = at::tensor({1.F, 2.F});
  Keeper metric(list_of(at::kFloat));
  metric.update(values, values);
  metric.hook = [] { throw std::runtime_error("late"); };
  EXPECT_THROW(metric.update(values, values), std::runtime_error);
  metric.hook = [] {};
  EXPECT_TRUE(metric.compute().equal(values));
}

TEST(OwnMetric, AnotherThreadMayUseItWhileItsOwnFunctionsRun) {
  const at::Tensor values = at::tensor({1.F, 2.F});
  Keeper metric(list_of(at::kFloat));
  std::vector<size_t> tensors_seen;
  metric.hook = [&] {
    const auto count = [&] { return metric.state_dict().state.size(); };
    tensors_seen.push_back(std::async(std::launch::async, count).get());
  };
  metric.update(values, values).compute();
  EXPECT_THAT(tensors_seen, ::testing::ElementsAre(0, 2));
}

}  // namespace
}  // namespace devmetrics::testing
