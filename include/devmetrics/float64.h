#pragma once

#include <c10/core/Device.h>

#include "devmetrics/export.h"

namespace devmetrics::detail {

/// Whether the device has float64, which MPS, for example, lacks. The device must be resolved.
DEVMETRICS_API bool supports_float64(c10::Device device);

}  // namespace devmetrics::detail
