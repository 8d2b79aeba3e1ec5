#include "kernels/cpu/threads.h"

#include <torch/csrc/stable/c/shim.h>

#include <exception>
#include <mutex>
#include <stdexcept>

namespace devmetrics::kernels::cpu {

// Not at::parallel_for, which is inline: under clang it would start a second OpenMP runtime, whose
// threads torch's would not tell apart.
void on_threads(int64_t count, int64_t grain, c10::function_ref<void(int64_t, int64_t)> work) {
  if (count <= grain) return work(0, count);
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
}

}  // namespace devmetrics::kernels::cpu
