#pragma once

#include <cstdint>

namespace devmetrics::kernels::cpu {

/// Each kernel file is compiled once for each level that the architecture has.
enum class Level : uint8_t { kPortable, kAvx2, kAvx512 };

}  // namespace devmetrics::kernels::cpu
