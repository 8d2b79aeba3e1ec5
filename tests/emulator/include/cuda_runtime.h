#pragma once

// Enough of CUDA to run the library's kernels on the CPU: one-dimensional launches, static shared
// memory, barriers and shuffles. See emulator.h.
#include <math.h>  // CUDA has the overloads of fmin and isnan in the global namespace

#include <cstdlib>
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

struct alignas(8) uint2 {
  unsigned x, y;
};

struct alignas(16) uint4 {
  unsigned x, y, z, w;
};

template <class T>
T __ldg(const T* address) {
  if (reinterpret_cast<uintptr_t>(address) % alignof(T) != 0) std::abort();  // as a GPU would
  T value;
  std::memcpy(static_cast<void*>(&value), address, sizeof(T));
  return value;
}

inline unsigned __umulhi(unsigned a, unsigned b) { return uint64_t{a} * b >> 32; }

template <class T>
T atomicAdd(T* address, T amount) {
  return (*address += amount) - amount;
}

inline void atomicOr(unsigned* address, unsigned bits) { *address |= bits; }

using cudaStream_t = void*;
enum cudaError_t { cudaSuccess, cudaErrorInvalidConfiguration, cudaErrorLaunchFailure };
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

template <auto Kernel, class... Arguments>
cudaError_t emulate_launch(const cudaLaunchConfig_t* config, const Arguments&... arguments) {
  const unsigned threads = config->blockDim.x;
  if (config->gridDim.x == 0 || threads % 32 != 0 || threads > 1024) {
    return cudaErrorInvalidConfiguration;
  }
  if (emulator::take_failure()) return cudaErrorLaunchFailure;
  static_cast<void>(emulator::Registered<Kernel>::binder);
  const emulator::Call call = emulator::Registered<Kernel>::call(Kernel, arguments...);
  emulator::submit(config->stream, call.words,
                   [&] { emulator::run_grid(config->gridDim.x, threads, call.thread); });
  return cudaSuccess;
}

#define cudaLaunchKernelEx(config, kernel, ...) emulate_launch<kernel>(config, __VA_ARGS__)
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming, performance-enum-size)
