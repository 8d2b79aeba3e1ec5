#pragma once

#include <c10/util/BFloat16.h>

#include "cuda_runtime.h"

using __nv_bfloat16 = c10::BFloat16;  // NOLINT(bugprone-reserved-identifier)
