#pragma once

#include "kernels/common/view.h"

namespace devmetrics::kernels {

/// Output i is the mean of positions 2i - lead and the next. Before the start lies a zero, and past
/// the end the last value again. An axis of size 1 stays as it is.
struct HalvedAxis {
  int64_t size;
  int64_t outputs;
  int lead;

  DEVMETRICS_INLINE int factor() const { return size > 1 ? 2 : 1; }

  /// -1 for the zero.
  DEVMETRICS_INLINE int64_t position(int64_t output, int which) const {
    return smaller((2 * output) - lead + which, size - 1);
  }
};

/// Halves each spatial axis of (batch, channel, depth, height, width), into dense floats or
/// doubles.
struct HalveProblem {
  View image;
  void* out;
  int64_t batch;
  int64_t channels;
  HalvedAxis depth;
  HalvedAxis height;
  HalvedAxis width;
  bool in_double;

  DEVMETRICS_INLINE int64_t rows() const {
    return batch * channels * depth.outputs * height.outputs;
  }

  DEVMETRICS_INLINE double weight() const { return 0.5 / (depth.factor() * height.factor()); }

  /// Calls `visit(offset)` for each row of the image that goes into a row of the output.
  template <class Visit>
  DEVMETRICS_INLINE void for_each_source_row(int64_t row, Visit visit) const {
    const int64_t slice = row / height.outputs;
    const int64_t plane = slice / depth.outputs;
    const int64_t base =
        (plane / channels * image.strides[0]) + (plane % channels * image.strides[1]);
    for (int i = 0; i < depth.factor(); ++i) {
      for (int j = 0; j < height.factor(); ++j) {
        const int64_t z = depth.position(slice % depth.outputs, i);
        const int64_t y = height.position(row % height.outputs, j);
        if (z >= 0 && y >= 0) visit(base + (z * image.strides[2]) + (y * image.strides[3]));
      }
    }
  }
};

/// One image, or two of the same shape and precision, for one launch.
struct HalveProblems {
  int count;
  HalveProblem each[2];
};

}  // namespace devmetrics::kernels
