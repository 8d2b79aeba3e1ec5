#pragma once

#include <c10/core/Stream.h>

#include <optional>
#include <vector>

#include "core/whole_state.h"

namespace devmetrics {

/// One rank's own state: a partial State on each device where it has worked. Every use of one is
/// ordered after the use before, whatever their streams. The caller locks.
class Partials {
 public:
  /// `is_scratch` is for the partials of one batch, as in WholeState::scratch.
  Partials(std::shared_ptr<const detail::Layout> layout, DeviceArbiter arbiter, bool is_scratch)
      : layout_(std::move(layout)), arbiter_(std::move(arbiter)), is_scratch_(is_scratch) {}

  /// The device's partial, which is made if need be. Follow it with `close`, or else with
  /// WholeState::roll_back.
  State& open(c10::Device device) { return acquire(device).state; }
  void close(State& opened);

  /// Gives `state` the agreed values of all the other partials.
  void lend_agreed(State& state) const;

  /// Null if it has no data there.
  const State* find(c10::Device device) const;

  bool is_unused() const { return partials_.empty(); }

  /// It rises with every write.
  int64_t version() const { return writes_; }

  /// The accelerator last written to, or else the host.
  c10::Device latest_device() const;

  /// Where it has worked, from the first device on. A reset does not change them.
  std::vector<c10::Device> devices() const;

  /// WholeState::frozen of each partial that may have data, ready for the current stream.
  std::vector<State> frozen();

  /// Leaves one partial, on `device`.
  void gather(c10::Device device);

  /// Throws if `other` could not be merged.
  void check_merges(const State& other) const;

  /// The same after a reset, which a graph's shapes and agreed values outlast.
  void check_graphs_take(const State& other) const;

  /// Into the partial on its own device.
  void merge(const State& other);

  void age(const detail::Window& window);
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
  bool is_scratch_;
  std::vector<Partial> partials_;
  int64_t writes_ = 0;
};

}  // namespace devmetrics
