#pragma once

// Tests also build these sources for the CPU, against stand-ins for CUDA's headers.
#include <cuda_runtime.h>

#include "kernels/cuda/kernels.h"

#ifndef DEVMETRICS_MAX_BLOCKS
#define DEVMETRICS_MAX_BLOCKS (1 << 20)
#endif

namespace devmetrics::kernels::cuda {

/// The architecture that this pass compiles for, such as 900 for sm_90; 0 on the host.
#ifdef __CUDA_ARCH__
inline constexpr int kArchitecture = __CUDA_ARCH__;
#else
inline constexpr int kArchitecture = 0;
#endif

/// In a block, unless a kernel says otherwise.
inline constexpr int kThreads = 128;

inline Error error_text(cudaError_t error) {
  return error == cudaSuccess ? nullptr : cudaGetErrorString(error);
}

template <auto Kernel, class... Arguments>
Error launch_blocks(int64_t blocks, int threads, void* stream, const Arguments&... arguments) {
  cudaLaunchConfig_t config{};
  config.gridDim.x = static_cast<unsigned>(blocks);
  config.blockDim.x = threads;
  config.stream = static_cast<cudaStream_t>(stream);
  return error_text(cudaLaunchKernelEx(&config, Kernel, arguments...));
}

/// One block for each tile, up to a limit, so the kernel must stride over tiles by gridDim.x.
template <auto Kernel, class... Arguments>
Error launch(int64_t tiles, int threads, void* stream, const Arguments&... arguments) {
  return launch_blocks<Kernel>(smaller<int64_t>(tiles, DEVMETRICS_MAX_BLOCKS), threads, stream,
                               arguments...);
}

__device__ __forceinline__ int thread_index() { return static_cast<int>(threadIdx.x); }

}  // namespace devmetrics::kernels::cuda
