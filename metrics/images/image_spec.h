#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

// Options once they have been resolved and checked.
namespace devmetrics::ops {

/// kBlocks has no padding, and a window at every fourth pixel.
enum class Border : uint8_t { kReflect, kValid, kZero, kBlocks };
enum class LumaKind : uint8_t { kNone, kGray, kGrayRounded, kY, kYRounded };

/// What halving does with a side of odd length: repeat its last line, put zeros in front of its
/// first, or drop its last.
enum class OddSide : uint8_t { kRepeat, kZero, kDrop };

struct ImageSpec {
  std::string_view op;  ///< A literal that starts each message.
  std::optional<double> data_range;
  LumaKind luma = LumaKind::kNone;
  int64_t crop = 0;
};

struct SsimSpec : ImageSpec {
  std::vector<int64_t> kernel_size;  ///< One for each spatial axis.
  std::vector<double> sigma;         ///< Empty for a box.
  double k1 = 0;
  double k2 = 0;
  Border border = Border::kReflect;
  bool sample_covariance = false;
  bool without_luminance = false;  ///< The contrast-structure term alone.
};

struct MsSsimSpec : SsimSpec {
  std::vector<double> weights;
  Border last_border = Border::kValid;
  OddSide odd_side = OddSide::kRepeat;
  bool per_channel = true;
};

struct PsnrSpec : ImageSpec {
  bool pooled = false;
  double ceiling = HUGE_VAL;
};

}  // namespace devmetrics::ops
