#pragma once

#include <c10/util/FunctionRef.h>

#include <cstdint>

namespace devmetrics::ops {

/// Calls `work(i)` for each i below `count`, on torch's threads. Each thread takes the next item
/// when it is free, so items may differ in cost. The calling thread can be interrupted between
/// items. If some throw, the error is that of the first of them.
void for_each_on_threads(int64_t count, c10::function_ref<void(int64_t)> work);

}  // namespace devmetrics::ops
