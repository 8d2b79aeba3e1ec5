#pragma once

#include <c10/core/Stream.h>

#include <optional>
#include <vector>

#include "devmetrics/arbiter.h"
#include "devmetrics/state.h"

namespace devmetrics {

/// A metric's state: one partial State on each device where it has worked. Every use of one is
/// ordered after the use before, whatever their streams. The caller locks.
class Partials {
 public:
  Partials() { declare(StateSpec::count("samples")); }
  Partials(const Partials&) = delete;
  Partials(Partials&&) = default;
  Partials& operator=(const Partials&) = delete;
  Partials& operator=(Partials&&) = default;
  ~Partials() = default;

  Slot declare(StateSpec spec);
  const std::vector<StateSpec>& specs() const { return specs_; }

  /// Calls `write(state)` on the device's partial, which is made if need be.
  template <class Write>
  const State& update(c10::Device device, Write write) {
    Partial& partial = acquire(device);
    if (!has_lists_) {
      write(partial.state);
    } else {
      // A copy shares the memory but not the lengths, so rows count only once `write` has returned.
      State longer = partial.state;
      write(longer);
      partial.state = std::move(longer);
    }
    note_write(partial);
    return partial.state;
  }

  /// Whether there can be samples, as far as the host knows without a wait.
  bool may_have_samples() const;

  /// The accelerator last written to, or else the host.
  c10::Device busiest_device() const;

  /// A merged copy on `device`. It waits only if that is the host.
  State gathered(c10::Device device, const DeviceArbiter& arbiter);

  /// Leaves one partial, on `device`.
  void gather(c10::Device device, const DeviceArbiter& arbiter);

  Partials clone();
  void merge(Partials& other);
  void reset();

 private:
  struct Partial {
    State state;
    std::optional<c10::Stream> stream;  // of the latest use
    int64_t written_at = 0;             // 0 if it is all zeros
    bool in_graph = false;              // then a replay may write to it at any time

    bool may_have_samples() const { return written_at > 0 || in_graph; }
  };

  State zeros(c10::Device device) const;
  void merge_into(State& state, const std::vector<at::Tensor>& tensors) const;
  void clear(State& state) const;
  Partial& acquire(c10::Device device);
  static void follow_current_stream(Partial& partial);
  void note_write(Partial& partial) { partial.written_at = ++writes_; }

  std::vector<StateSpec> specs_;
  std::vector<Partial> partials_;
  int64_t writes_ = 0;
  bool has_lists_ = false;
};

}  // namespace devmetrics
