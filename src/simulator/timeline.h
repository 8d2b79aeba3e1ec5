#pragma once

#include <array>
#include <functional>
#include <list>
#include <map>
#include <mutex>
#include <string_view>

#include "simulator.h"

namespace sim {

inline constexpr int kStreamsPerDevice = 8;
inline constexpr int kStreams = kDevices * kStreamsPerDevice;

inline int number_of(c10::Stream stream) {
  return (stream.device_index() * kStreamsPerDevice) + static_cast<int>(stream.id());
}

/// A vector clock: for each stream, how many of its steps are known to have happened.
using Clock = std::array<int64_t, kStreams>;

/// The order of all work on all streams, and the memory that it touches. Streams are numbered.
class Timeline {
 public:
  /// The one instance, locked for as long as the result lives.
  struct Locked {
    std::unique_lock<std::recursive_mutex> lock;
    Timeline& timeline;

    Timeline* operator->() const { return &timeline; }
  };
  static Locked get();

  /// Starts a step that runs now, once the copies ordered before it have.
  void step(int stream, bool is_kernel);
  /// Starts a step that runs as late as it may.
  void defer(int stream, std::function<void()> copy);

  Clock record(int stream);
  void block(int stream, const Clock& event);
  /// The host learns that all this is done. The caller counts the wait.
  void complete(const Clock& event);
  bool is_pending(const Clock& event) const;
  void count_wait(int stream);

  void allocated(void* data, size_t bytes, int stream);
  void freed(void* data);
  /// The stream's latest step uses the allocation that holds `address`, if any does.
  void touch(const void* address, int stream, bool writes);
  void keep_alive(const void* address, int stream);
  /// The allocation that holds `address`, or nothing.
  std::string_view allocation_at(const void* address);
  int64_t live_allocations() const { return std::ssize(blocks_); }

  Counts counts;
  int64_t hazards = 0;
  int capturing_stream = -1;

 private:
  struct Deferred {
    int stream;
    int64_t step;
    std::function<void()> run;
  };

  struct Block {
    std::string_view memory;
    int owner;
    Clock writes{};
    Clock uses{};
    std::array<bool, kStreams> kept_alive{};
  };

  void advance(int stream);
  void run_deferred(const Clock& until);
  Block* find(const void* address);

  std::array<Clock, kStreams> clocks_{};
  Clock last_kernels_{};
  Clock host_{};
  std::list<Deferred> deferred_;
  std::map<const char*, Block> blocks_;
};

/// The calling thread's current stream on a device; -1 is its current device.
c10::Stream current_stream(c10::DeviceIndex index);

}  // namespace sim
