// Ranks as threads, on a group that counts its collectives. tests/python has real processes.
#include <ATen/ops/stack.h>

#include <barrier>
#include <set>
#include <thread>
#include <torch/csrc/distributed/c10d/ProcessGroup.hpp>

#include "devmetrics/devmetrics.h"
#include "every_kind.h"
#include "support.h"

namespace devmetrics::testing {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

constexpr int kRanks = 3;

struct Meeting {
  std::barrier<> barrier{kRanks};
  std::vector<at::Tensor> offers = std::vector<at::Tensor>(kRanks);
  std::array<std::set<int>, kRanks> devices;  // of each rank's tensors, and current at the time
  std::vector<int64_t> bytes;                 // that rank 0 offers to each collective
};

/// Like NCCL when its type is the accelerator's: it takes no other tensors.
class ThreadGroup : public c10d::ProcessGroup {
 public:
  ThreadGroup(int rank, Meeting& meeting, c10::DeviceType type)
      : ProcessGroup(rank, kRanks), meeting_(meeting), type_(type) {
    setBackend(type, BackendType::CUSTOM, std::nullopt);
  }

  c10::intrusive_ptr<c10d::Work> allreduce(std::vector<at::Tensor>& tensors,
                                           const c10d::AllreduceOptions& options) override {
    const at::Tensor all = exchange(tensors[0]);
    tensors[0].copy_(options.reduceOp == c10d::ReduceOp::SUM ? all.sum(0) : all.amax(0));
    return c10::make_intrusive<Done>();
  }

  c10::intrusive_ptr<c10d::Work> allgather(std::vector<std::vector<at::Tensor>>& outputs,
                                           std::vector<at::Tensor>& inputs,
                                           const c10d::AllgatherOptions& /*options*/) override {
    const at::Tensor all = exchange(inputs[0]);
    for (int rank = 0; rank < kRanks; ++rank) outputs[0][rank].copy_(all[rank]);
    return c10::make_intrusive<Done>();
  }

 private:
  struct Done : c10d::Work {
    bool wait(std::chrono::milliseconds /*timeout*/) override { return true; }
  };

  at::Tensor exchange(const at::Tensor& own) {
    EXPECT_EQ(own.device().type(), type_);
    meeting_.devices[getRank()].insert({own.device().index(), sim_current_device()});
    meeting_.offers[getRank()] = own.cpu();
    if (getRank() == 0) meeting_.bytes.push_back(static_cast<int64_t>(own.nbytes()));
    meeting_.barrier.arrive_and_wait();
    at::Tensor all = at::stack(meeting_.offers);
    meeting_.barrier.arrive_and_wait();
    return all;
  }

  Meeting& meeting_;
  c10::DeviceType type_;
};

class OnRanks : public SimulatorTest, public ::testing::WithParamInterface<c10::DeviceType> {
 protected:
  /// Each rank's error, or "".
  template <class Work>
  std::vector<std::string> run(Work work) {
    std::vector<std::string> errors(kRanks);
    std::vector<std::jthread> threads;
    threads.reserve(kRanks);
    for (int rank = 0; rank < kRanks; ++rank) {
      threads.emplace_back([&, rank] {
        const auto group = c10::make_intrusive<ThreadGroup>(rank, meeting, GetParam());
        errors[rank] = message_of<c10::Error>([&] { work(rank, group); });
      });
    }
    threads.clear();
    return errors;
  }

  Meeting meeting;
  at::Tensor y = random_tensor({9, 2}).to(at::kDouble).sub(1e8);
  at::Tensor task = random_tensor({9, 1});
};

INSTANTIATE_TEST_SUITE_P(Backends, OnRanks, ::testing::Values(c10::kCPU, sim::kType));

TEST_P(OnRanks, EveryKindTakesFiveCollectivesThoughARankKnowsNoShape) {
  const std::array<int64_t, kRanks + 1> cuts{0, 7, 7, 9};
  EXPECT_THAT(run([&](int rank, const Ranks& ranks) {
                EveryKind metric;
                metric.update(task.slice(0, cuts[rank], cuts[rank + 1]),
                              y.slice(0, cuts[rank], cuts[rank + 1]));
                EXPECT_TRUE(EveryKind::is_of(metric.compute(ranks), y));
              }),
              Each(""));
  // As docs/ranks.md works them out.
  EXPECT_THAT(meeting.bytes, ElementsAre(24, 32 + (4 * 144) + 16 + (3 * 8), 8 * (1 + 2 + 2 + 3),
                                         8 * 2 * 3, 8 + (7 * 16)));
}

TEST_P(OnRanks, SsimTakesThree) {
  const at::Tensor image = random_tensor({1, 1, 12, 12});
  EXPECT_THAT(run([&](int /*rank*/, const auto& group) {
                EXPECT_EQ(metrics::SSIM().update(image, image).compute(group), 1);
              }),
              Each(""));
  EXPECT_THAT(meeting.bytes, ElementsAre(24, 32 + (3 * 8), 24));
}

TEST_P(OnRanks, CollectivesRunWhereTheStateIsAndNotOnTheCurrentDevice) {
  if (GetParam() == c10::kCPU) GTEST_SKIP() << "this back end takes host tensors";
  const at::Tensor image = random_tensor({1, 1, 12, 12}).to(sim::device(1));
  EXPECT_THAT(run([&](int rank, const Ranks& ranks) {
                // One rank has data there, one had, and one has only its home there.
                const auto metric = std::make_shared<metrics::SSIM>(
                    metrics::SSIMOptions{.device = rank == 2 ? sim::device(1) : at::kCPU});
                if (rank < 2) metric->update(image, image);
                if (rank == 1) metric->reset();
                EXPECT_EQ(metric->compute(ranks), 1);
                metric->state_dict(ranks);
                MetricGroup({{"ssim", metric}}).compute(ranks);
              }),
              Each(""));
  EXPECT_THAT(meeting.devices, Each(ElementsAre(1)));
}

TEST_P(OnRanks, OneRanksTroubleIsAnErrorOnAll) {
  const auto with_rank_1_given = [&](const at::Tensor& odd_task, const at::Tensor& odd_y) {
    return run([&](int rank, const Ranks& ranks) {
      EveryKind().update(rank == 1 ? odd_task : task, rank == 1 ? odd_y : y).compute(ranks);
    });
  };
  EXPECT_THAT(with_rank_1_given(task.neg(), y), Each(HasSubstr("y_pred was negative")));
  EXPECT_THAT(with_rank_1_given(y.abs(), y), Each(HasSubstr("disagree on the task")));
  EXPECT_THAT(with_rank_1_given(task, y.slice(1, 1)), Each(HasSubstr("disagree on the shape")));
}

}  // namespace
}  // namespace devmetrics::testing
