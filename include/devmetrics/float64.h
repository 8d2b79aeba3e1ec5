#pragma once

#include <c10/core/Device.h>

#include "devmetrics/export.h"

namespace devmetrics::detail {

/// Some devices, such as MPS, do not. The device has been resolved.
DEVMETRICS_API bool supports_float64(c10::Device device);

}  // namespace devmetrics::detail
