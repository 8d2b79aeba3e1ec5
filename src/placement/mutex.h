#pragma once

#include <atomic>
#include <mutex>
#include <thread>

namespace devmetrics::placement {

/// A mutex that never hangs a process. A fork waits until none is held, so that the child can use
/// what they guard. A thread that asks for one that it holds, as a signal handler might, gets an
/// error.
class Mutex {
 public:
  Mutex();
  Mutex(const Mutex&) = delete;
  Mutex& operator=(const Mutex&) = delete;
  ~Mutex();

  void lock() {
    if (!mutex_.try_lock()) wait();
    owner_.store(std::this_thread::get_id(), std::memory_order_relaxed);
  }

  void unlock() {
    owner_.store({}, std::memory_order_relaxed);
    mutex_.unlock();
  }

 private:
  friend class AllMutexes;

  void wait();

  std::mutex mutex_;
  std::atomic<std::thread::id> owner_;
  bool is_orphaned_ = false;  // its holder did not come along into this forked process
};

}  // namespace devmetrics::placement
