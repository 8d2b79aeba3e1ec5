#pragma once

#include <c10/core/Device.h>
#include <c10/core/Stream.h>

#include <cstdint>
#include <functional>
#include <vector>

#include "devmetrics/export.h"

// A simulated accelerator, the device type "sim": two devices over host memory, with streams,
// events and pinned memory. Linking or loading this library registers it.
//
// It behaves as CUDA does at its least forgiving. An asynchronous copy happens only when something
// that is ordered after it runs, fresh memory holds NaN, and ops refuse tensors on mixed devices.
// With SIM_NO_FLOAT64 set in the environment it has no float64, as MPS has none.
namespace sim {

inline constexpr c10::DeviceType kType = c10::DeviceType::PrivateUse1;
inline constexpr int kDevices = 2;

inline c10::Device device(int index = -1) { return {kType, static_cast<c10::DeviceIndex>(index)}; }

struct Counts {
  int64_t host_to_device = 0;
  int64_t device_to_host = 0;
  int64_t device_to_device = 0;
  int64_t waits = 0;       ///< Of the host, for a default stream or for a kernel.
  int64_t copy_waits = 0;  ///< Of the host, for nothing but copies on a side stream.
  int64_t ops = 0;
  int64_t launches = 0;  ///< Of kernels from outside torch.

  int64_t copies() const { return host_to_device + device_to_host + device_to_device; }
};

/// Runs a kernel from outside torch as one step of a stream, given by its native handle. The step
/// uses the allocations that `addresses` point into.
DEVMETRICS_API void launch(void* stream, const std::vector<const void*>& addresses,
                           const std::function<void()>& kernel);

}  // namespace sim

extern "C" {

/// What has happened since the last call.
DEVMETRICS_API void sim_take_counts(sim::Counts* out);

/// Since the last call: uses of memory on two streams with no order between them, and memory given
/// back to the allocator while another stream could still use it.
DEVMETRICS_API int64_t sim_take_hazards();

/// Marks the current stream as being captured into a graph, or no longer. Its work still runs, but
/// as on CUDA it may not wait for another stream, nor the host for it.
DEVMETRICS_API void sim_set_capturing(bool capturing);

DEVMETRICS_API int sim_current_device();
DEVMETRICS_API void sim_set_device(int index);

/// Device allocations that are alive, and the bytes of pinned memory.
DEVMETRICS_API int64_t sim_live_allocations();
DEVMETRICS_API int64_t sim_pinned_bytes();

/// Makes device allocations run out of memory after this many more. Negative means never.
DEVMETRICS_API void sim_fail_after(int64_t allocations);
}

namespace sim {

inline Counts take_counts() {
  Counts counts;
  sim_take_counts(&counts);
  return counts;
}

}  // namespace sim
