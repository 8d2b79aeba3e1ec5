#pragma once

// Enough of CUDA to run the library's kernels on the CPU: one-dimensional launches, static shared
// memory, barriers and shuffles. See emulator.h.
#include <math.h>  // CUDA has the overloads of fmin and isnan in the global namespace

#include <cstring>

#include "emulator.h"

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming, performance-enum-size)
#define __global__
#define __device__
#define __forceinline__ inline
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __grid_constant__
#define __launch_bounds__(...)
#define __shared__ static  // blocks run one after another

inline void __syncthreads() { emulator::sync_block(); }

template <class T>
T __shfl_down_sync(unsigned /*mask*/, T value, int distance) {
  uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof(value));
  bits = emulator::shuffle_down(bits, distance);
  std::memcpy(&value, &bits, sizeof(value));
  return value;
}

template <class T>
T atomicAdd(T* address, T amount) {
  return (*address += amount) - amount;
}

using cudaStream_t = void*;
enum cudaError_t { cudaSuccess, cudaErrorInvalidConfiguration, cudaErrorLaunchFailure };
enum cudaStreamCaptureStatus { cudaStreamCaptureStatusNone, cudaStreamCaptureStatusActive };
struct cudaFuncAttributes {};
struct cudaLaunchConfig_t {
  dim3 gridDim;
  dim3 blockDim;
  cudaStream_t stream;
};

inline const char* cudaGetErrorString(cudaError_t error) {
  return error == cudaErrorLaunchFailure ? "planted failure" : "invalid configuration";
}

inline cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* /*out*/, void (* /*kernel*/)()) {
  return emulator::take_failure() ? cudaErrorLaunchFailure : cudaSuccess;
}

inline cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
  *status =
      emulator::is_capturing(stream) ? cudaStreamCaptureStatusActive : cudaStreamCaptureStatusNone;
  return cudaSuccess;
}

template <class... Parameters, class... Arguments>
cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t* config, void (*kernel)(Parameters...),
                               const Arguments&... arguments) {
  const unsigned threads = config->blockDim.x;
  if (config->gridDim.x == 0 || threads % 32 != 0 || threads > 1024) {
    return cudaErrorInvalidConfiguration;
  }
  if (emulator::take_failure()) return cudaErrorLaunchFailure;
  std::vector<const void*> addresses;
  (emulator::collect_addresses<Parameters>(arguments, addresses), ...);
  emulator::launch(config->gridDim.x, threads, config->stream, addresses,
                   [&] { kernel(arguments...); });
  return cudaSuccess;
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming, performance-enum-size)
