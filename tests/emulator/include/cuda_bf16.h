#pragma once

#include <c10/util/BFloat16.h>

#include "cuda_runtime.h"

// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming)
struct __nv_bfloat16 : c10::BFloat16 {};
