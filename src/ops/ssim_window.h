#pragma once

#include <array>
#include <span>

#include "devmetrics/arbiter.h"

namespace devmetrics::ops {

/// A separable window, kept so that it crosses to each device once.
class SsimWindow {
 public:
  /// Sizes and sigmas of two or three axes. Without sigmas it is a box.
  SsimWindow(std::span<const int64_t> sizes, std::span<const double> sigmas,
             const DeviceArbiter& arbiter);

  /// The taps of depth, height and width, end to end, as float32 or float64.
  at::Tensor taps(c10::Device device, at::ScalarType dtype) const;

  /// Of depth, height and width. In 2-D the depth is 1.
  const std::array<int64_t, 3>& sizes() const { return sizes_; }

 private:
  std::array<int64_t, 3> sizes_;
  DeviceArbiter arbiter_;
  Kernel doubles_;
  Kernel floats_;  // not doubles_ rounded: see round_to_unit_sum
};

}  // namespace devmetrics::ops
