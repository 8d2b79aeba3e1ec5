#pragma once

#include <string>
#include <vector>

#include "devmetrics/export.h"

namespace devmetrics {

struct BuildInfo {
  std::string version;
  std::string torch_version;  ///< The version that the library was built against.
  std::string simd;           ///< The level in use: "avx512", "avx2" or "portable".
  /// Such as "sm_90" for machine code and "compute_80" for PTX. Empty if built without nvcc.
  std::vector<std::string> cuda_architectures;
  bool has_eigen;  ///< FID needs Eigen if torch has no LAPACK.
};

DEVMETRICS_API BuildInfo build_info();

}  // namespace devmetrics
