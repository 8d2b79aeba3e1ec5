#pragma once

#include <cstdint>
#include <vector>

#include "devmetrics/boxes.h"

namespace devmetrics::ops {

/// A mask as the runs of its pixels, which are numbered down the columns as in COCO.
class RunLengths {
 public:
  /// So that a pixel's number fits 32 bits.
  static constexpr int64_t kMostPixels = (int64_t{1} << 32) - 1;

  RunLengths() = default;

  /// Of dense rows, in which every pixel is 0 or 1.
  RunLengths(const uint8_t* pixels, int64_t height, int64_t width);

  /// Throws std::invalid_argument, with a phrase that says what the mask has wrong.
  explicit RunLengths(const EncodedMask& encoded);

  int64_t area() const { return area_; }
  int64_t pixels_shared_with(const RunLengths& other) const;

 private:
  void measure();

  std::vector<uint32_t> edges_;  // the start and the end of each run of foreground, rising
  int64_t area_ = 0;
};

}  // namespace devmetrics::ops
