#pragma once

#include <c10/util/FunctionRef.h>

#include <cstdint>

namespace devmetrics::kernels::cpu {

/// Calls `work(begin, end)` on torch's threads, for ranges of at least `grain` that cover `count`.
void on_threads(int64_t count, int64_t grain, c10::function_ref<void(int64_t, int64_t)> work);

}  // namespace devmetrics::kernels::cpu
