#pragma once

#include <vector>

#include "kernels/common/squared_error.h"
#include "kernels/common/ssim.h"

// The CPU kernels, on torch's threads and at the widest SIMD level that torch uses.
namespace devmetrics::kernels::cpu {

/// "avx512", "avx2" or "portable". ATEN_CPU_CAPABILITY lowers it.
const char* level_name();

/// Each gives one sum for each image.
std::vector<ImageSum> run(const SsimProblem& problem);
std::vector<ImageSum> run(const SquaredErrorProblem& problem);

}  // namespace devmetrics::kernels::cpu
