#pragma once

#include "kernels/cpu/window_filter.h"

namespace devmetrics::kernels::cpu::DEVMETRICS_LEVEL {

/// Aligned rows in which a Source lays out what a strip of outputs reads, border included. A pixel
/// takes `Spacing` columns.
template <class T, int Spacing = 1>
class Staging {
 public:
  static constexpr int kSlots = WindowFilter<T, 0>::kSlots;

  Staging(const Axis& width, int widest, int rows)
      : width_(width),
        margin_((width.taps - 1) * Spacing),
        length_(round_up(round_up(widest, kLanes<T>) + margin_, kLanes<T>) + kLanes<T>),
        memory_(rows * length_),
        outside_(margin_ * 2) {
    // Lanes past a row's end are computed and thrown away; they should not be slow subnormals.
    __builtin_memset(memory_.data(), 0, rows * length_ * sizeof(T));
  }

  void start(Extent outputs) {
    left_ = outputs.first - (width_.padding * Spacing);
    wanted_ = outputs.size + margin_;
    inside_.first = larger<int64_t>(left_, 0);
    inside_.size =
        static_cast<int>(smaller(left_ + wanted_, width_.size * Spacing) - inside_.first);

    const auto add_outside = [&](int i) {
      const int64_t channel = (left_ + i + margin_) % Spacing;
      const int64_t mirror = (width_.reflect((left_ + i - channel) / Spacing) * Spacing) + channel;
      // A strip may start within a pixel; then no output reads the image of that pixel's start.
      outside_.data()[outside_count_++] = {i, static_cast<int>(larger<int64_t>(mirror - left_, 0))};
    };
    outside_count_ = 0;
    const int before = static_cast<int>(inside_.first - left_);
    for (int i = 0; i < before; ++i) add_outside(i);
    for (int i = before + inside_.size; i < wanted_; ++i) add_outside(i);
  }

  /// The columns that the strip reads and that exist.
  Extent inside() const { return inside_; }

  T* row(int index) const { return memory_.data() + (index * length_); }
  T* inside_of(int index) const { return row(index) + (inside_.first - left_); }

  /// Fills in the columns outside, given what a zero becomes in this row.
  DEVMETRICS_INLINE void extend(int index, T zero) const {
    T* values = row(index);
    for (int i = 0; i < outside_count_; ++i) {
      const auto [column, mirror] = outside_.data()[i];
      values[column] = width_.mirrors ? values[mirror] : zero;
    }
  }

  void fill(int index, T value) const {
    for (int i = 0; i < wanted_; ++i) row(index)[i] = value;
  }

  /// Gives each column the value of its channel.
  void fill_by_channel(int index, const T* values) const {
    for (int i = 0; i < wanted_; ++i) row(index)[i] = values[(left_ + i + margin_) % Spacing];
  }

 private:
  struct Outside {
    int column;
    int mirror;
  };

  Axis width_;
  int margin_;
  int64_t length_;
  Buffer<T> memory_;
  Buffer<Outside> outside_;
  int outside_count_ = 0;
  int64_t left_ = 0;  // the first column read; may be outside
  int wanted_ = 0;
  Extent inside_{};
};

}  // namespace devmetrics::kernels::cpu::DEVMETRICS_LEVEL
