#pragma once

#include <c10/util/Half.h>

#include "cuda_runtime.h"

// Not an alias, so that kernels have the names that nvcc gives them.
// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming)
struct __half : c10::Half {};
