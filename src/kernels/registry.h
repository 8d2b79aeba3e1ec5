#pragma once

#include <c10/core/Device.h>

#include "devmetrics/export.h"
#include "kernels/common/device_kernels.h"

namespace devmetrics::kernels {

/// The fused kernels for a type of accelerator, or null.
const DeviceKernels* kernels_of(c10::DeviceType type);

/// Those that can run on `device`, which must be current. If it is a CUDA device and none can, this
/// warns once. Exported for tests.
DEVMETRICS_API const DeviceKernels* usable_kernels(c10::Device device);

/// Exported for tests, which run the CUDA source on a simulated accelerator.
DEVMETRICS_API void register_kernels(c10::DeviceType type, const DeviceKernels* kernels);

}  // namespace devmetrics::kernels
