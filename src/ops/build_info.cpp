#include "devmetrics/build_info.h"

#include <torch/headeronly/version.h>

#include "kernels/cpu/launch.h"

namespace devmetrics {

BuildInfo build_info() {
  return {.version = DEVMETRICS_VERSION,
          .torch_version = TORCH_VERSION,
          .simd = kernels::cpu::level_name()};
}

}  // namespace devmetrics
