#pragma once

#include <c10/core/Stream.h>

#include <functional>
#include <optional>
#include <vector>

#include "core/whole_state.h"

namespace devmetrics {

/// One rank's own state: a partial State on each device where it has worked. Every use of one is
/// ordered after the use before, whatever their streams. The caller locks.
class Partials {
 public:
  Partials(std::shared_ptr<const detail::Layout> layout, DeviceArbiter arbiter)
      : layout_(std::move(layout)), arbiter_(std::move(arbiter)) {}

  /// Calls `write(state)` on the device's partial, which is made if need be; see
  /// WholeState::transact.
  template <class Write>
  const State& update(c10::Device device, Write write) {
    Partial& partial = acquire(device);
    detail::WholeState::transact(partial.state, [&] {
      for (const Partial& other : partials_) {
        if (&other != &partial) detail::WholeState::adopt_agreed(partial.state, other.state);
      }
      write(partial.state);
    });
    partial.written_at = ++writes_;
    return partial.state;
  }

  /// A function that puts the device's partial back as it is now.
  std::function<void()> checkpoint(c10::Device device);

  /// What a checkpoint would copy.
  int64_t fixed_bytes(c10::Device device);

  bool is_unused() const { return partials_.empty(); }

  /// Whether there can be samples, as far as the host knows without a wait.
  bool may_have_samples() const;

  /// The accelerator last written to, or else the host.
  c10::Device latest_device() const;

  /// Where it has worked, from the first device on. A reset does not change them.
  std::vector<c10::Device> devices() const;

  /// A merged copy on `device`. It waits only if that is the host.
  State gathered(c10::Device device);

  /// Leaves one partial, on `device`.
  void gather(c10::Device device);

  /// A copy of each partial that has data, on its own device and ready for the current stream.
  std::vector<State> copies();

  /// Throws if `other` could not be merged.
  void check_merges(const State& other) const;

  /// The same after a reset, which a graph's shapes and agreed values outlast.
  void check_graphs_take(const State& other) const;

  /// Into the partial on its own device.
  void merge(const State& other);

  void reset();

 private:
  struct Partial {
    State state;
    std::optional<c10::Stream> stream;  // of the latest use
    int64_t written_at = 0;             // 0 if it is blank
    bool in_graph = false;              // then a replay may write to it at any time

    bool may_have_samples() const { return written_at > 0 || in_graph; }
  };

  Partial& acquire(c10::Device device);
  static void follow_current_stream(Partial& partial);

  std::shared_ptr<const detail::Layout> layout_;
  DeviceArbiter arbiter_;
  std::vector<Partial> partials_;
  int64_t writes_ = 0;
};

}  // namespace devmetrics
