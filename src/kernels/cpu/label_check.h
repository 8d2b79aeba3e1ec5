#pragma once

#include "kernels/cpu/read.h"

namespace devmetrics::kernels::cpu::DEVMETRICS_LEVEL {

/// Checks a block of samples, a vector at a time, with no branch and few operations. It says only
/// whether all of them are sound.
class LabelCheck {
 public:
  using V = Vector<double>;
  using Cells = Vector<int32_t, kLanes<double>>;

  LabelCheck(int64_t classes, double ignored)
      : last_class_(broadcast(static_cast<double>(classes - 1))), ignored_(broadcast(ignored)) {}

  /// Calls `see(i, targets, is_kept, read)` for each vector of a run. `read(pointer)` loads the
  /// same lanes of another run. Lanes past the end are not kept.
  template <class See>
  DEVMETRICS_INLINE void for_each(const double* targets, int count, See see) const {
    int i = 0;
    for (; i + kLanes<double> <= count; i += kLanes<double>) {
      const V some = load(targets + i);
      see(i, some, some != ignored_,
          [i](const auto* run) DEVMETRICS_INLINE_LAMBDA { return DoubleSum::load_half(run + i); });
    }
    if (i == count) return;
    const auto read = [i, count](const auto* run) DEVMETRICS_INLINE_LAMBDA {
      V some{};
      for (int lane = 0; lane < count - i; ++lane) some[lane] = run[i + lane];
      return some;
    };
    const V some = read(targets);
    see(i, some, (some != ignored_) & (lane_numbers<double>() < static_cast<double>(count - i)),
        read);
  }

  /// Each of these is 0 where a value is sound, and otherwise something else, if only NaN.
  DEVMETRICS_INLINE V off_classes(V values) const {
    return off_range(values, (values + 0x1p52) - 0x1p52, last_class_);
  }
  DEVMETRICS_INLINE static V off_unit_range(V values) { return off_range(values, values, V{} + 1); }

  template <class Mask>
  DEVMETRICS_INLINE void doubt(Mask is_kept, V off) {
    doubts_ |= __builtin_bit_cast(Bits, is_kept ? off : V{});
  }

  template <class Mask>
  DEVMETRICS_INLINE void see_targets(Mask is_kept, V targets) {
    doubt(is_kept, off_classes(targets));
    kept_ = is_kept ? kept_ + 1 : kept_;
  }

  bool is_sound() const {
    int64_t any = 0;
    for (int lane = 0; lane < kLanes<double>; ++lane) any |= doubts_[lane];
    return (any & INT64_MAX) == 0;
  }

  int64_t kept() const { return sum_of_lanes(kept_); }

  /// `out` needs room for a whole vector.
  DEVMETRICS_INLINE static void store_cells(int* out, Cells cells) {
    __builtin_memcpy(out, &cells, sizeof(cells));
  }
  DEVMETRICS_INLINE static Cells truncated(V values) {
    return __builtin_convertvector(values, Cells);
  }

 private:
  using Bits = Vector<int64_t>;

  DEVMETRICS_INLINE static V off_range(V values, V near, V most) {
    return Lanewise::min(most, Lanewise::max(V{}, near)) - values;
  }

  V last_class_;
  V ignored_;
  Bits doubts_{};
  Bits kept_{};
};

/// Adds one to `counts[cell]` for each of the cells, which are below `size`.
DEVMETRICS_INLINE void count_cells(const int* cells, int count, int64_t size, int64_t* counts) {
  // With few cells, each addition would wait for the last one to the same cell.
  constexpr int kFewCells = 8;
  if (size > kFewCells) {
#pragma GCC unroll 4
    for (int i = 0; i < count; ++i) ++counts[cells[i]];
    return;
  }
  for (int cell = 0; cell < size; ++cell) {
    int found = 0;
    for (int i = 0; i < count; ++i) found += cells[i] == cell ? 1 : 0;
    counts[cell] += found;
  }
}

}  // namespace devmetrics::kernels::cpu::DEVMETRICS_LEVEL
