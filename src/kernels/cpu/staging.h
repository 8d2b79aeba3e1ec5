#pragma once

#include "kernels/cpu/window_filter.h"

namespace devmetrics::kernels::cpu::DEVMETRICS_LEVEL {

/// Aligned rows in which a Source lays out what a strip of outputs reads, border included.
template <class T>
class Staging {
 public:
  static constexpr int kSlots = WindowFilter<T, 0>::kRowsAtOnce;

  Staging(const Axis& width, int widest, int rows)
      : width_(width),
        length_(round_up(round_up(widest, kLanes<T>) + width.taps - 1, kLanes<T>) + kLanes<T>),
        memory_(rows * length_) {
    // Lanes past a row's end are computed and thrown away; they should not be slow subnormals.
    __builtin_memset(memory_.data(), 0, rows * length_ * sizeof(T));
  }

  void start(Extent outputs) {
    left_ = outputs.first - width_.padding;
    wanted_ = outputs.size + width_.taps - 1;
    inside_.first = larger<int64_t>(left_, 0);
    inside_.size = static_cast<int>(smaller(left_ + wanted_, width_.size) - inside_.first);
  }

  /// The columns that the strip reads and that exist.
  Extent inside() const { return inside_; }

  T* row(int index) const { return memory_.data() + (index * length_); }
  T* inside_of(int index) const { return row(index) + (inside_.first - left_); }

  /// Fills in the columns outside, given what a zero becomes in this row.
  DEVMETRICS_INLINE void extend(int index, T zero) const {
    T* values = row(index);
    const auto fill = [&](int i) {
      values[i] = width_.mirrors ? values[width_.reflect(left_ + i) - left_] : zero;
    };
    const int before = static_cast<int>(inside_.first - left_);
    for (int i = 0; i < before; ++i) fill(i);
    for (int i = before + inside_.size; i < wanted_; ++i) fill(i);
  }

  void fill(int index, T value) const {
    for (int i = 0; i < wanted_; ++i) row(index)[i] = value;
  }

 private:
  Axis width_;
  int64_t length_;
  Buffer<T> memory_;
  int64_t left_ = 0;  // the first column read; may be outside
  int wanted_ = 0;
  Extent inside_{};
};

}  // namespace devmetrics::kernels::cpu::DEVMETRICS_LEVEL
