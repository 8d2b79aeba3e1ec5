#pragma once

#include "devmetrics/arbiter.h"
#include "devmetrics/state.h"

namespace devmetrics::detail {

/// What a kind holds before any data.
at::Scalar blank_value(StateKind kind);

/// What only the base does to a State: the work on all its slots at once.
class WholeState {
 public:
  static State make(std::shared_ptr<const Layout> layout, c10::Device device) {
    return {std::move(layout), device};
  }
  static State blank_like(const State& state) { return {state.layout_, state.device()}; }
  static const Layout& layout(const State& state) { return *state.layout_; }
  static const std::vector<at::Tensor>& tensors(const State& state) { return state.tensors_; }
  static std::optional<at::IntArrayRef> shape_of(const State& state, Slot slot) {
    return state.shape_of(slot);
  }
  /// The last piece leaves it at 1, and so does a checkpoint that is restored.
  static void expect_pieces(State& state, int64_t count) { state.pieces_left_ = count; }
  static bool is_blank(const State& state) { return state.is_blank_; }

  /// Calls `write()`, which must throw before it writes any value or not at all. If it throws, the
  /// shapes, lengths and agreed values are put back.
  template <class Write>
  static void transact(State& state, Write write) {
    try {
      write();
    } catch (...) {
      roll_back(state);
      throw;
    }
    state.undo_.clear();
    state.is_blank_ = false;
  }

  /// Throws if the shapes or the agreed values differ. The devices may.
  static void check_merges(const State& state, const State& other);

  /// The other's agreed values, where `state` has none yet.
  static void adopt_agreed(State& state, const State& other);

  /// `other` crosses to the state's device if it is elsewhere.
  static void merge(State& state, const State& other, const DeviceArbiter& arbiter);

  /// In place. `keeps_agreed` is for a state that a graph may add to at any time.
  static void clear(State& state, bool keeps_agreed);

 private:
  static void roll_back(State& state);
};

}  // namespace devmetrics::detail
