#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace devmetrics::ops {

/// A separable window. Its taps stay on the host, and reach a device as parameters of its kernels.
class SsimWindow {
 public:
  /// Sizes and sigmas of two or three axes. Without sigmas it is a box.
  SsimWindow(std::span<const int64_t> sizes, std::span<const double> sigmas);

  /// The taps of depth, height and width, end to end, as doubles or as floats.
  const void* taps(bool in_double) const {
    return in_double ? static_cast<const void*>(doubles_.data()) : floats_.data();
  }

  /// Of depth, height and width. In 2-D the depth is 1.
  const std::array<int64_t, 3>& sizes() const { return sizes_; }

 private:
  std::array<int64_t, 3> sizes_;
  std::vector<double> doubles_;
  std::vector<float> floats_;  // not doubles_ rounded: see round_to_unit_sum
};

}  // namespace devmetrics::ops
