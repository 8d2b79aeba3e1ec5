#pragma once

#include <string>

#include "devmetrics/export.h"

namespace devmetrics {

struct BuildInfo {
  std::string version;
  std::string torch_version;  ///< The one built against.
  std::string simd;           ///< The level in use: "avx512", "avx2" or "portable".
};

DEVMETRICS_API BuildInfo build_info();

}  // namespace devmetrics
