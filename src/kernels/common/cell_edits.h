#pragma once

#include "kernels/common/view.h"

namespace devmetrics::kernels {

/// A small change to each cell of a dense tensor of int64 or float64.
struct CellEdit {
  enum class Kind : uint8_t {
    kZero,
    kCopy,
    kAddIntegers,
    kAddReals,
    kBitwiseOr,
    kNanIf,      ///< Writes NaN if the one integer at `from` is not 0.
    kNanUnless,  ///< The same if it is 0.
  };

  void* to;
  const void* from;
  int64_t cells;
  Kind kind;

  DEVMETRICS_INLINE void apply(int64_t cell) const {
    int64_t* const integer = static_cast<int64_t*>(to) + cell;
    double* const real = static_cast<double*>(to) + cell;
    const auto* const integers = static_cast<const int64_t*>(from);
    const auto* const reals = static_cast<const double*>(from);
    if (kind == Kind::kZero) __builtin_memset(integer, 0, sizeof(int64_t));
    if (kind == Kind::kCopy) __builtin_memcpy(integer, integers + cell, sizeof(int64_t));
    if (kind == Kind::kAddIntegers) *integer += integers[cell];
    if (kind == Kind::kAddReals) *real += reals[cell];
    if (kind == Kind::kBitwiseOr) *integer |= integers[cell];
    if (kind >= Kind::kNanIf && (*integers != 0) == (kind == Kind::kNanIf))
      *real = __builtin_nan("");
  }
};

/// The edits of one launch. Those of the same tensor take effect in their order.
struct CellEdits {
  static constexpr int kMost = 32;

  int count;
  CellEdit each[kMost];
};

}  // namespace devmetrics::kernels
