#pragma once

#include <type_traits>

#include "kernels/common/image_sum.h"
#include "kernels/common/view.h"

namespace devmetrics::kernels {

/// One spatial axis. Tap k of output i reads position i + k - padding. A kernel that knows its
/// positions to be small may name `int` as their Index type.
struct Axis {
  int64_t size;
  int taps;  ///< Odd.
  int padding;
  bool mirrors;  ///< Otherwise positions outside hold zero.

  DEVMETRICS_INLINE int64_t outputs() const { return size + (2 * padding) - taps + 1; }

  /// The position under an output's middle tap.
  DEVMETRICS_INLINE int64_t centre_of(int64_t output) const {
    return output + (taps / 2) - padding;
  }

  /// Mirrors a position without repeating the edge. Positions that no output reads are clamped.
  template <class Index = int64_t>
  DEVMETRICS_INLINE Index reflect(std::type_identity_t<Index> position) const {
    if (position < 0) position = -position;
    return larger<Index>(smaller(position, static_cast<Index>((2 * size) - 2) - position), 0);
  }

  template <class Index = int64_t>
  DEVMETRICS_INLINE bool is_zero(std::type_identity_t<Index> position) const {
    return !mirrors && (position < 0 || position >= static_cast<Index>(size));
  }

  /// The filter that carries gradients from the outputs back. With zeros outside, it is the
  /// transpose; with a mirror, once its input is multiplied and its output divided by
  /// `edge_factor`.
  DEVMETRICS_INLINE Axis transposed() const {
    return {outputs(), taps, taps - 1 - padding, mirrors};
  }

  /// The edge has no mirror image, while every other position has one.
  template <class Index = int64_t>
  DEVMETRICS_INLINE bool is_mirror_edge(std::type_identity_t<Index> position) const {
    return mirrors && taps > 1 && (position == 0 || position == static_cast<Index>(size - 1));
  }

  DEVMETRICS_INLINE int edge_factor(int64_t position) const {
    return is_mirror_edge(position) ? 2 : 1;
  }
};

/// SSIM over (batch, channel, depth, height, width). Images in 2-D have a depth of one. T below is
/// double or float, as `in_double` says.
///
/// The kernels filter four moments instead of five. With c a nearby pixel value, and in units of
/// the data range, s = (x - c) + (y - c) and d = x - y; the moments are those of s, d, s² and d².
/// Taking c out keeps the variances from cancelling in float32.
struct SsimProblem {
  View x;
  View y;
  View mask;  ///< A byte for each output, 0 to leave it out. Null data means none.
  void* map;  ///< Null, or where to write a dense T for each output.
  int64_t batch;
  int64_t channels;
  Axis depth;
  Axis height;
  Axis width;
  bool in_double;
  const void* taps;  ///< On the host: those of depth, height and width, as T. Each is symmetric.
  double scale;      ///< 1 / data_range
  double c1;         ///< 2 k1²
  double c2;         ///< 2 k2²
  /// On the CPU, RGB pixels may be read as one channel, whose taps then lie 3 columns apart.
  int spacing = 1;
  /// On a device, room for taps that are too many to be a kernel's parameters.
  void* spilled_taps = nullptr;

  DEVMETRICS_INLINE bool only_sums() const { return mask.data == nullptr && map == nullptr; }

  DEVMETRICS_INLINE int64_t outputs() const {
    return batch * channels * depth.outputs() * height.outputs() * width.outputs();
  }

  /// Where an output lies in a dense array of them.
  DEVMETRICS_INLINE int64_t index_of(const Position& at) const {
    const int64_t slice = (((at.image * channels) + at.channel) * depth.outputs()) + at.slice;
    return (((slice * height.outputs()) + at.row) * width.outputs()) + at.column;
  }

  /// The pixel at the centre of an output's window.
  DEVMETRICS_INLINE Position centre_of(const Position& at) const {
    return {at.image, at.channel, depth.centre_of(at.slice), height.centre_of(at.row),
            width.centre_of(at.column)};
  }

  /// The side of a square window on 2-D images, or else 0.
  DEVMETRICS_INLINE int square_window() const {
    return depth.size == 1 && height.taps == width.taps ? width.taps : 0;
  }

  /// For the shape and the taps alone.
  DEVMETRICS_INLINE SsimProblem transposed() const {
    SsimProblem result = *this;
    result.depth = depth.transposed();
    result.height = height.transposed();
    result.width = width.transposed();
    return result;
  }
};

/// The gradients of the sum of upstream times SSIM over the unmasked outputs. Views have no luma.
struct SsimGradientProblem {
  SsimProblem forward;
  View upstream;     ///< A T for each output.
  void* x_gradient;  ///< Each null, or where to write a dense T for each pixel.
  void* y_gradient;
  double gain = 1;  ///< It multiplies `upstream`.
};

}  // namespace devmetrics::kernels
