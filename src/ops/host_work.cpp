#include "ops/host_work.h"

#include <ATen/Parallel.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <thread>

#include "devmetrics/interrupt.h"
#include "kernels/cpu/threads.h"

namespace devmetrics::ops {

void for_each_on_threads(int64_t count, c10::function_ref<void(int64_t)> work) {
  const std::thread::id caller = std::this_thread::get_id();
  std::atomic<int64_t> next = 0;
  std::mutex mutex;
  std::pair<int64_t, std::exception_ptr> first_failure(count, nullptr);
  const auto take_items = [&](int64_t /*begin*/, int64_t /*end*/) {
    for (int64_t i = next++; i < count; i = next++) {
      try {
        if (std::this_thread::get_id() == caller) detail::allow_interrupt();
        work(i);
      } catch (...) {
        next = count;
        const std::scoped_lock lock(mutex);
        if (i < first_failure.first) first_failure = {i, std::current_exception()};
      }
    }
  };
  kernels::cpu::on_threads(std::min<int64_t>(count, at::get_num_threads()), 1, take_items);
  if (first_failure.second) std::rethrow_exception(first_failure.second);
}

}  // namespace devmetrics::ops
