#include "kernels/cpu/threads.h"

#if __has_include(<torch/csrc/stable/c/shim.h>)
#include <torch/csrc/stable/c/shim.h>
#define DEVMETRICS_HAS_PARALLEL_FOR
#else
#include <ATen/EmptyTensor.h>
#include <ATen/TensorIterator.h>
#include <ATen/core/Tensor.h>
#endif

#include <atomic>
#include <chrono>
#include <exception>
#include <mutex>
#include <stdexcept>

namespace devmetrics::kernels::cpu {
namespace {

using Clock = std::chrono::steady_clock;
using Work = c10::function_ref<void(int64_t, int64_t)>;

// Not at::parallel_for, which is inline: under clang it would start a second OpenMP runtime, whose
// threads torch's would not tell apart.
void on_torchs_threads(int64_t count, int64_t grain, Work work) {
#ifdef DEVMETRICS_HAS_PARALLEL_FOR
  struct Job {
    decltype(work) run;
    std::once_flag first{};
    std::exception_ptr failure{};  // torch would swallow it
  } job{work};
  const auto run_range = [](int64_t begin, int64_t end, void* context) {
    Job& shared = *static_cast<Job*>(context);
    try {
      shared.run(begin, end);
    } catch (...) {
      std::call_once(shared.first, [&] { shared.failure = std::current_exception(); });
    }
  };
  if (torch_parallel_for(0, count, grain, run_range, &job) != 0)
    throw std::runtime_error("torch's threads failed");
  if (job.failure) std::rethrow_exception(job.failure);
#else
  // torch 2.9 has no such call. Its own loop over some bytes, which are never touched, does as
  // well.
  const at::Tensor bytes = at::detail::empty_cpu({count}, at::kByte);
  const auto* const first = static_cast<const char*>(bytes.const_data_ptr());
  at::TensorIterator::borrowing_nullary_op(bytes).for_each(
      [&](char** data, const int64_t* /*strides*/, int64_t size) {
        work(*data - first, *data - first + size);
      },
      grain);
#endif
}

}  // namespace

// While other processes keep the cores busy, a job may wait for milliseconds until its last thread
// gets a core. After such a job the work stays on the calling thread for many times the time lost.
void on_threads(int64_t count, int64_t grain, Work work) {
  constexpr auto kLeastLoss = std::chrono::microseconds(200);
  constexpr Clock::duration kLongestPause = std::chrono::seconds(1);
  constexpr int kPausePerLoss = 40;
  static std::atomic<Clock::time_point> pause_ends;
  if (count <= grain) return work(0, count);
  const Clock::time_point start = Clock::now();
  if (start < pause_ends.load(std::memory_order_relaxed)) return work(0, count);
  std::atomic<Clock::rep> worked = 0;
  on_torchs_threads(count, grain, [&](int64_t begin, int64_t end) {
    const Clock::time_point began = Clock::now();
    work(begin, end);
    worked += (Clock::now() - began).count();
  });
  const Clock::time_point finish = Clock::now();
  const Clock::duration loss = finish - start - Clock::duration(worked.load());
  if (loss > kLeastLoss) pause_ends = finish + std::min(kPausePerLoss * loss, kLongestPause);
}

}  // namespace devmetrics::kernels::cpu
