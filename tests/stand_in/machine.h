#pragma once

#pragma GCC visibility push(default)
#include <cuda_runtime_api.h>
#pragma GCC visibility pop

#include <functional>
#include <mutex>
#include <string_view>

#include "devmetrics/export.h"

// A stand-in for the CUDA runtime, to be preloaded under a CUDA build of torch where there is no
// GPU. It has two devices over host memory, logs every launch, copy and wait, and refuses what CUDA
// would refuse. Work runs at once, or when its graph is launched, so races between streams are not
// seen. A call that is not defined here reaches the real runtime, and fails for lack of a driver.
namespace stand_in {

inline constexpr int kDevices = 2;
inline constexpr int kPinned = -1;    ///< In place of a device, for memory on the host.
inline constexpr int kPageable = -2;  ///< Likewise.

/// Guards all that threads share. Work on a stream runs without it.
std::unique_lock<std::recursive_mutex> lock();

int current_device();

/// Logs why a call is refused, and makes the error this thread's last.
cudaError_t refuse(cudaError_t error, std::string_view why);

/// Adds a line to the log. `size` counts the blocks of a launch, or the bytes of a copy.
void note(std::string_view kind, std::string_view name, cudaStream_t stream, size_t size = 0);

/// The device that owns an address, or kPinned or kPageable.
int owner_of(const void* address);

int device_of(cudaStream_t stream);

/// Runs `work` now, or adds it to the graph that the stream is being captured into.
cudaError_t enqueue(cudaStream_t stream, std::function<void()> work);

/// For a call that is forbidden while any stream is being captured. It also spoils that capture.
cudaError_t refuse_in_capture(std::string_view call);

/// Logs a wait of the host for a stream.
cudaError_t wait_for(cudaStream_t stream);

/// Logs a launch of code that the stand-in cannot run.
cudaError_t pass_over(std::string_view name, cudaStream_t stream, size_t blocks);

}  // namespace stand_in

// For tests, and for host_values.cpp.
extern "C" {

/// The lines since the last call, each with a kind, a name, a device, a stream and a size.
DEVMETRICS_API const char* stand_in_take_log();

DEVMETRICS_API int64_t stand_in_pinned_bytes();

/// Without values no work runs and no memory is touched, so tensors may be as large as a GPU's.
DEVMETRICS_API void stand_in_set_values(bool computed);
DEVMETRICS_API bool stand_in_has_values();

/// How many launches of this thread have been logged but not run.
DEVMETRICS_API int64_t stand_in_passed_over();

/// As stand_in::enqueue.
DEVMETRICS_API void stand_in_enqueue(void* stream, const std::function<void()>& work);
}
