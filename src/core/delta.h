#pragma once

#include <c10/util/SmallVector.h>

#include <functional>
#include <span>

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

  Delta(const Statistic& statistic, c10::Device device) : statistic_(&statistic), device_(device) {}

  /// That of the metric which the delta is for.
  template <class Kind = Statistic>
  const Kind& statistic() const {
    return static_cast<const Kind&>(*statistic_);
  }
  c10::Device device() const { return device_; }

  /// As State's methods of these names.
  void agree(Slot slot, int64_t value) { agreed_.push_back({slot, value}); }
  void shape(Slot slot, at::IntArrayRef sizes);
  void add(Slot slot, at::Tensor value);
  void screen(Slot slot, const at::Tensor& bad) { screen_all({this, 1}, slot, bad); }

  /// `screen` for several deltas, which have their flag in the same slot.
  static void screen_all(std::span<Delta> deltas, Slot slot, const at::Tensor& bad);

  /// Adds to a single kCount.
  void count(Slot slot, int64_t amount) { counts_.push_back({slot, amount}); }

  /// Adds to some cells of a kCount or a kSum, which are numbered as if it were flat.
  void scatter(Slot slot, at::IntArrayRef sizes, const at::Tensor& cells,
               const at::Tensor& amounts);

  /// Lengthens a list, for the writer to fill in. Returns how many new rows come before these.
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
  };

  StateKind kind_of(Slot slot) const;
  at::Tensor* dense_value(Slot slot);

  const Statistic* statistic_;
  c10::Device device_;
  c10::SmallVector<Number, 2> agreed_;
  c10::SmallVector<Shape, 1> shapes_;
  std::vector<Number> counts_;
  std::vector<Number> rows_;  // one for each list
  std::vector<Value> values_;
  int64_t listed_cells_ = 0;
  Writer writer_;
};

}  // namespace devmetrics::detail
