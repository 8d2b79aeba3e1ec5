#pragma once

#include <c10/core/Device.h>

#include "devmetrics/export.h"

namespace devmetrics::detail {

/// The calling thread's current stream on a device, as its runtime knows it: a cudaStream_t, say.
DEVMETRICS_API void* current_stream_handle(c10::Device device);

}  // namespace devmetrics::detail
