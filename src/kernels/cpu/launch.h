#pragma once

#include <vector>

#include "kernels/common/decisions.h"
#include "kernels/common/halve.h"
#include "kernels/common/pairwise.h"
#include "kernels/common/softmax.h"
#include "kernels/common/squared_error.h"
#include "kernels/common/ssim.h"

// The CPU kernels, on torch's threads and at the widest SIMD level that torch uses.
namespace devmetrics::kernels::cpu {

/// "avx512", "avx2" or "portable". ATEN_CPU_CAPABILITY lowers it.
const char* level_name();

/// Each gives `groups` sums: one for each image, or for SSIM one for each channel of each.
std::vector<ImageSum> run(const SsimProblem& problem, int64_t groups);
std::vector<ImageSum> run(const SquaredErrorProblem& problem, int64_t groups);

void run(const SsimGradientProblem& problem);
void run(const HalveProblem& problem);
void run(const SoftmaxProblem& problem, double* sums);

/// Each adds into the state, or leaves it alone and returns its faults. They set no flag.
int run(const DecisionProblem& problem, const DecisionState& state);
bool run(const PairProblem& problem, const PairState& state);

}  // namespace devmetrics::kernels::cpu
