#include "devmetrics/build_info.h"

#include <torch/version.h>

#include <iterator>
#include <sstream>

#include "kernels/cpu/launch.h"
#include "metrics/generative/eigen.h"

namespace devmetrics {

BuildInfo build_info() {
  std::istringstream targets(DEVMETRICS_CUDA_TARGETS);
  return {.version = DEVMETRICS_VERSION,
          .torch_version = TORCH_VERSION,
          .simd = kernels::cpu::level_name(),
          .cuda_architectures = {std::istream_iterator<std::string>(targets), {}},
          .has_eigen = ops::has_eigen()};
}

}  // namespace devmetrics
