#pragma once

#include <c10/util/SmallVector.h>

#include <functional>
#include <span>

#include "core/label_table.h"
#include "core/partition.h"
#include "devmetrics/state.h"

namespace devmetrics::detail {

class Statistic;

/// What one batch adds to one metric's state. Making it touches no state. Its size follows the
/// batch, and it may refer to the batch's tensors, so it lasts only for the update.
class Delta {
 public:
  /// Adds what a kernel found, or on a device launches one, and must not fail on any data. It gets
  /// the states of all the metrics that shared the read, in their order.
  using Writer = std::function<void(std::span<State* const> states)>;

  /// Who is writing. That is the metric's own statistic, or else that of a metric which it wraps.
  struct Scope {
    const Statistic* statistic;
    size_t first_slot = 0;
    const Partition* partition = nullptr;
  };

  Delta(const Statistic& statistic, c10::Device device)
      : owner_(&statistic), scope_{&statistic}, device_(device) {}

  const Scope& scope() const { return scope_; }
  void set_scope(const Scope& scope) { scope_ = scope; }

  /// If the samples fall into parts, each part has an entry of its own in every slot with data. A
  /// statistic must then give what it found for each sample, and not for the whole batch. It still
  /// names the shapes that the slots would have without parts.
  const Partition* partition() const { return scope_.partition; }

  /// That of the metric which the delta is for.
  template <class Kind = Statistic>
  const Kind& statistic() const {
    return static_cast<const Kind&>(*scope_.statistic);
  }
  c10::Device device() const { return device_; }

  /// As State's methods of these names.
  void agree(Slot slot, int64_t value) { agreed_.push_back({absolute(slot), value}); }
  void shape(Slot slot, at::IntArrayRef sizes);
  void add(Slot slot, at::Tensor value);
  void screen(Slot slot, const at::Tensor& bad) { screen_all({this, 1}, slot, bad); }

  /// `screen` for several deltas, which have their flag in the same slot.
  static void screen_all(std::span<Delta> deltas, Slot slot, const at::Tensor& bad);

  // In the next five, each sample has equally many rows, cells or counts in turn. Those of a sample
  // that is left out must be blank.

  /// Adds to a single kCount.
  void count(Slot slot, int64_t amount) {
    partition() != nullptr ? count_in_parts(slot, amount)
                           : counts_.push_back({absolute(slot), amount});
  }

  /// Merges each row into a kCount, a kSum, a kMinimum or a kMaximum.
  void add_each(Slot slot, const at::Tensor& rows);

  /// Adds to some cells of a kCount or a kSum, which are numbered as if it were flat.
  void scatter(Slot slot, at::IntArrayRef sizes, const at::Tensor& cells,
               const at::Tensor& amounts);

  /// Takes what ops::weighted_moments does.
  void add_moments(Slot slot, const at::Tensor& rows, const at::Tensor& weights);

  /// Appends to a list. With a partition, a sample for which `kept` is false is in no part.
  void append(Slot slot, at::Tensor rows, const at::Tensor& kept = {});

  /// `values` has a row for each part, or one row if there is no partition.
  void add_for_each_part(Slot slot, const at::Tensor& values);

  /// Adds all of a state of the scope's metric to one part.
  void add_to_part(int64_t part, const State& state);

  /// For a layout with labels: those of the entries of this delta's first axis.
  void set_labels(LabelTable labels) { labels_ = std::move(labels); }

  /// How many numbers the slots that it adds to hold, apart from lists.
  double state_size() const;

  /// Lengthens a list, for the writer to fill in. Returns how many new rows come before these. With
  /// a partition there can be no writer.
  int64_t extend(Slot slot, int64_t rows);

  /// Of the deltas that share a read, only the first may have one.
  void write_with(Writer writer) { writer_ = std::move(writer); }

  /// Adds all of a state of the same metric, whose slots start at `first` in this one's.
  void add_all(const State& state, Slot first = State::kSamples);

  /// Makes this equal to the delta of a metric with the same slots.
  void copy(const Delta& other);

  /// The half of a commit that can throw. It settles agreed values, shapes and the room in lists,
  /// all of which WholeState::roll_back undoes.
  void prepare(State& state) const;

  /// The other half. This delta's state is the first.
  void write(std::span<State* const> states) const;

 private:
  struct Number {
    Slot slot;
    int64_t value;
  };

  struct Shape {
    Slot slot;
    at::DimVector sizes;
  };

  struct Value {
    Slot slot;
    at::Tensor tensor;
    at::Tensor cells{};     // for a scatter
    int64_t first_row = 0;  // for a list
    int64_t part = -1;      // if it is for one part alone
  };

  Slot absolute(Slot slot) const { return {scope_.first_slot + slot.index}; }
  void count_in_parts(Slot slot, int64_t amount);
  at::DimVector with_axes(at::IntArrayRef sizes) const;

  // These take a slot as the state numbers it, and shapes with all their axes.
  StateKind kind_of(Slot slot) const;
  at::Tensor* dense_value(Slot slot);
  void put_shape(Slot slot, at::IntArrayRef sizes);
  void put(Slot slot, at::Tensor value);
  void put_cells(Slot slot, at::IntArrayRef sizes, const at::Tensor& cells,
                 const at::Tensor& amounts);
  void put_tags(Slot list, const at::Tensor& parts, const at::Tensor& kept);
  void write_in_parts(const Value& value, const State& state) const;

  const Statistic* owner_;
  Scope scope_;
  c10::Device device_;
  c10::SmallVector<Number, 2> agreed_;
  c10::SmallVector<Shape, 1> shapes_;
  std::vector<Number> counts_;
  std::vector<Number> rows_;  // one for each list
  std::vector<Value> values_;
  int64_t listed_cells_ = 0;
  Writer writer_;
  LabelTable labels_;
  // Where the state has those labels, on the host and on its device. `prepare` finds them, unless
  // the state has no others.
  mutable at::Tensor places_;
  mutable at::Tensor places_nearby_;
};

}  // namespace devmetrics::detail
