// The few functions of the driver and of cuBLAS that torch reaches. Handles are never looked into,
// and arguments that are not needed are left out, which the C calling convention allows.
#include <dlfcn.h>

#include "machine.h"

using namespace stand_in;

namespace {

thread_local cudaStream_t blas_stream = nullptr;

int give_handle(void** handle) {
  static char anything = 0;
  *handle = &anything;
  return 0;
}

int undefined() {
  return refuse(cudaErrorNotSupported, "a driver call that the stand-in does not define");
}

}  // namespace

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
cudaError_t cudaGetDriverEntryPointByVersion(const char* name, void** function,
                                             unsigned /*version*/, unsigned long long /*flags*/,
                                             cudaDriverEntryPointQueryResult* result) {
  void* found = dlsym(RTLD_DEFAULT, name);
  *function = found != nullptr ? found : reinterpret_cast<void*>(undefined);
  if (result != nullptr) *result = cudaDriverEntryPointSuccess;
  return cudaSuccess;
}

#pragma GCC visibility push(default)
extern "C" {

int cuCtxGetCurrent(void** context) { return give_handle(context); }
int cuLogsRegisterCallback() { return 0; }
int cuLogsUnregisterCallback() { return 0; }

// torch compiles some of its kernels at run time, and launches them through the driver.
int cuModuleLoadData(void** module) { return give_handle(module); }
int cuModuleGetFunction(void** function) { return give_handle(function); }

int cuLaunchKernel(void* /*function*/, unsigned blocks, unsigned /*grid_y*/, unsigned /*grid_z*/,
                   unsigned /*block_x*/, unsigned /*block_y*/, unsigned /*block_z*/,
                   unsigned /*shared_bytes*/, cudaStream_t stream) {
  return pass_over("compiled at run time", stream, blocks);
}

int cublasCreate_v2(void** handle) { return give_handle(handle); }
int cublasLtCreate(void** handle) { return give_handle(handle); }
int cublasDestroy_v2() { return 0; }
int cublasSetWorkspace_v2() { return 0; }
int cublasSetMathMode() { return 0; }
int cublasGetPointerMode_v2() { return 0; }
int cublasSetPointerMode_v2() { return 0; }

int cublasSetStream_v2(void* /*handle*/, cudaStream_t stream) {
  blas_stream = stream;
  return 0;
}

#define STAND_IN_BLAS(name) \
  int name() { return pass_over(#name, blas_stream, 1); }
STAND_IN_BLAS(cublasDdot_v2)
STAND_IN_BLAS(cublasDgemm_v2)
STAND_IN_BLAS(cublasDgemmStridedBatched)
STAND_IN_BLAS(cublasDgemv_v2)
STAND_IN_BLAS(cublasGemmEx)
STAND_IN_BLAS(cublasSdot_v2)
STAND_IN_BLAS(cublasSgemmEx)
STAND_IN_BLAS(cublasSgemm_v2)
STAND_IN_BLAS(cublasSgemv_v2)

}  // extern "C"
#pragma GCC visibility pop
