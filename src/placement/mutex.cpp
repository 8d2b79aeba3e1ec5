#include "placement/mutex.h"

#include <c10/util/Exception.h>
#include <pthread.h>

#include <chrono>
#include <unordered_set>
#include <vector>

namespace devmetrics::placement {

class AllMutexes {
 public:
  static AllMutexes& get() {
    static auto* const all = new AllMutexes;  // never destroyed: a mutex may be in use at exit
    return *all;
  }

  void add(Mutex* mutex) {
    const std::scoped_lock lock(guard_);
    all_.insert(mutex);
  }

  void remove(Mutex* mutex) {
    const std::scoped_lock lock(guard_);
    all_.erase(mutex);
  }

 private:
  AllMutexes() {
    pthread_atfork([] { get().hold(); }, [] { get().release(); }, [] { get().release_in_child(); });
  }

  /// Lets go of all between attempts, since a holder may need a second one in order to finish. It
  /// may also need the forking thread's GIL, so the attempts must end.
  void hold() {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(5);
    for (;;) {
      guard_.lock();
      busy_.clear();
      for (Mutex* each : all_) {
        if (each->is_orphaned_) continue;
        (each->mutex_.try_lock() ? held_ : busy_).push_back(each);
      }
      if (busy_.empty() || std::chrono::steady_clock::now() > deadline) return;
      release();
      std::this_thread::sleep_for(std::chrono::microseconds(50));
    }
  }

  void release() {
    for (Mutex* each : held_) each->mutex_.unlock();
    held_.clear();
    guard_.unlock();
  }

  void release_in_child() {
    for (Mutex* each : busy_) each->is_orphaned_ = each->owner_ != std::this_thread::get_id();
    release();
  }

  std::mutex guard_;
  std::unordered_set<Mutex*> all_;
  std::vector<Mutex*> held_;
  std::vector<Mutex*> busy_;
};

Mutex::Mutex() { AllMutexes::get().add(this); }
Mutex::~Mutex() { AllMutexes::get().remove(this); }

void Mutex::wait() {
  TORCH_CHECK(!is_orphaned_,
              "devmetrics: another thread was using this object when the process forked; make a "
              "new one in this process");
  TORCH_CHECK(owner_ != std::this_thread::get_id(),
              "devmetrics: this object was called from inside one of its own calls, as by a hook "
              "or a signal handler; call it after that call has returned");
  mutex_.lock();
}

}  // namespace devmetrics::placement
