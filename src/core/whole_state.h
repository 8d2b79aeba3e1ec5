#pragma once

#include "core/label_table.h"
#include "devmetrics/arbiter.h"
#include "devmetrics/state.h"

namespace devmetrics::detail {

/// What a kind holds before any data.
at::Scalar blank_value(StateKind kind);

/// Whether a blank slot of this kind leaves out samples. Flags and agreed values hold none.
bool holds_data(StateKind kind);

/// Whether a metric that splits its samples gives a slot of this kind an axis for the parts.
inline bool gets_axis(StateKind kind) { return holds_data(kind) && kind != StateKind::kList; }

/// Whether the slot's first axis has an entry for each of the state's labels.
inline bool follows_labels(const Layout& layout, Slot slot) {
  return layout.labels && slot.index > 0 && gets_axis(layout.specs[slot.index].kind);
}

/// Merges `value` into the storage of a kind that gets an axis, or into a view of some of it.
void merge_values(StateKind kind, const at::Tensor& own, const at::Tensor& value);

/// How many of its samples count, as a tensor on its device.
at::Tensor samples_in(const State& state);

/// Throws a kFault's message, for a value found on the host.
[[noreturn]] void throw_fault(const Layout& layout, Slot slot);

/// The slots of a metric that keeps its last batches apart. A batch is added to the incoming slots,
/// and then moves on to those of age 0.
struct Window {
  std::vector<size_t> incoming;
  size_t first;  ///< From here on, each age has a slot for each incoming one.
  size_t ages;

  Slot slot(size_t age, size_t which) const { return {first + (age * incoming.size()) + which}; }
};

/// What only the core does to a State: the work on all its slots at once.
class WholeState {
 public:
  static State make(std::shared_ptr<const Layout> layout, c10::Device device) {
    return {std::move(layout), device};
  }
  /// For one batch alone, so it may be made while a graph is being captured.
  static State scratch(std::shared_ptr<const Layout> layout, c10::Device device) {
    return {std::move(layout), device, /*is_scratch=*/true};
  }
  static State blank_like(const State& state) { return {state.layout_, state.device()}; }
  static const Layout& layout(const State& state) { return *state.layout_; }
  static const std::vector<at::Tensor>& tensors(const State& state) { return state.tensors_; }
  static std::optional<at::IntArrayRef> shape_of(const State& state, Slot slot) {
    return state.shape_of(slot);
  }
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
    keep(state);
  }

  /// The two ends of a transaction.
  static void roll_back(State& state);

  /// Whether a batch's rows are kept apart from a list until it is read; see State::set_aside_.
  static bool sets_rows_aside(const State& state);
  static void set_aside(State& state, Slot list, const at::Tensor& rows);
  static void join_set_aside(State& state, Slot list);
  static void keep(State& state) {
    state.undo_.clear();
    state.is_blank_ = false;
  }

  /// A copy that later updates leave as it is. It shares the rows of the lists, which never change.
  static State frozen(const State& state);

  /// Gives a frozen state rows of its own, so that it may be written to.
  static void thaw(State& state);

  /// Throws if the shapes or the agreed values differ. The devices may.
  static void check_merges(const State& state, const State& other);

  /// The other's agreed values, where `state` has none yet.
  static void adopt_agreed(State& state, const State& other);

  /// `other` crosses to the state's device if it is elsewhere.
  static void merge(State& state, const State& other, const DeviceArbiter& arbiter);

  /// Of a layout with labels.
  static LabelTable labels(const State& state) { return LabelTable(state[*state.layout_->labels]); }

  /// Makes room for those labels that are new. It writes to none of the state's tensors, so
  /// `roll_back` undoes it.
  static void add_labels(State& state, const LabelTable& labels, const DeviceArbiter& arbiter);

  /// Merges a slot of a state with another layout, which is on the same device.
  static void add_slot(State& state, Slot slot, const State& other, Slot theirs);

  /// Makes every batch one older, and forgets the oldest. No value is copied.
  static void age(State& state, const Window& window);

  /// In place, but lists give their memory back. `keeps_agreed` is for a state that a graph may add
  /// to at any time.
  static void clear(State& state, bool keeps_agreed);

 private:
  static void clear_slot(State& state, Slot slot);
  static void merge_aligned(State& state, const State& other, const DeviceArbiter& arbiter);
};

}  // namespace devmetrics::detail
