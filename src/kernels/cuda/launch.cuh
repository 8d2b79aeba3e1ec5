#pragma once

// Tests also build these sources for the CPU, against stand-ins for CUDA's headers.
#include <cuda_runtime.h>

#include "kernels/cuda/kernels.h"

#ifndef DEVMETRICS_MAX_BLOCKS
#define DEVMETRICS_MAX_BLOCKS (1 << 20)
#endif

namespace devmetrics::kernels::cuda {

inline Error error_text(cudaError_t error) {
  return error == cudaSuccess ? nullptr : cudaGetErrorString(error);
}

/// One block for each tile, up to a limit, so every kernel strides over tiles by gridDim.x.
template <class... Parameters, class... Arguments>
Error launch(void (*kernel)(Parameters...), int64_t tiles, int threads, void* stream,
             const Arguments&... arguments) {
  cudaLaunchConfig_t config{};
  config.gridDim.x = static_cast<unsigned>(smaller<int64_t>(tiles, DEVMETRICS_MAX_BLOCKS));
  config.blockDim.x = threads;
  config.stream = static_cast<cudaStream_t>(stream);
  return error_text(cudaLaunchKernelEx(&config, kernel, arguments...));
}

__device__ __forceinline__ int thread_index() { return static_cast<int>(threadIdx.x); }

}  // namespace devmetrics::kernels::cuda
