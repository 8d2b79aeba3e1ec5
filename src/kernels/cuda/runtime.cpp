// The library links no CUDA runtime. The functions that nvcc's objects call are defined here,
// hidden from other libraries, and pass each call to the runtime that torch has loaded. That one
// always suits the driver, and under a CPU-only torch the library loads without any.
//
// No CUDA header is included: these signatures are the same in CUDA 12 and 13.
#include "kernels/cuda/runtime.h"

#include <dlfcn.h>

#include <deque>
#include <vector>

#include "kernels/cuda/kernels.h"

namespace {

constexpr int kNoRuntime = 3;  // cudaErrorInitializationError

/// Null without a runtime.
template <class Function>
Function* in_runtime(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_DEFAULT, name));
}

/// The runtime also remembers an error, and torch would blame it on its own next launch.
template <class... Parameters, class... Arguments>
int call(int (*function)(Parameters...), Arguments... arguments) {
  if (function == nullptr) return kNoRuntime;
  const int error = function(arguments...);
  if (error != 0) in_runtime<int()>("cudaGetLastError")();
  return error;
}

/// nvcc's objects announce their kernels as this library loads. It does not depend on the runtime,
/// which may start later, so the runtime hears of them only when the first is used.
struct Binary {
  struct Function {
    const char* stub;
    char* code;
    const char* name;
  };

  void* code;
  std::vector<Function> functions{};
};

std::deque<Binary>& binaries() {
  static auto* const all = new std::deque<Binary>;
  return *all;
}

void announce_binaries() {
  [[maybe_unused]] static const bool announced = [] {
    auto* const begin = in_runtime<void**(void*)>("__cudaRegisterFatBinary");
    auto* const add = in_runtime<void(void**, const char*, char*, const char*, int, void*, void*,
                                      void*, void*, int*)>("__cudaRegisterFunction");
    auto* const end = in_runtime<void(void**)>("__cudaRegisterFatBinaryEnd");
    if (begin == nullptr) return false;
    for (const Binary& binary : binaries()) {
      void** const handle = begin(binary.code);
      for (const auto& [stub, code, name] : binary.functions)
        add(handle, stub, code, name, -1, nullptr, nullptr, nullptr, nullptr, nullptr);
      end(handle);
    }
    return true;
  }();
}

}  // namespace

#define DEVMETRICS_IN_RUNTIME(name) static auto* const theirs = in_runtime<decltype(name)>(#name)

// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" {

void** __cudaRegisterFatBinary(void* binary) {
  return &binaries().emplace_back(Binary{binary}).code;
}

void __cudaRegisterFunction(void** /*binary*/, const char* stub, char* code, const char* name,
                            int /*thread_limit*/, void* /*thread*/, void* /*block*/,
                            void* /*block_size*/, void* /*grid_size*/, int* /*warp_size*/) {
  binaries().back().functions.push_back({stub, code, name});
}

// The runtime keeps the binaries until the process ends.
void __cudaRegisterFatBinaryEnd(void** /*binary*/) {}
void __cudaUnregisterFatBinary(void** /*binary*/) {}

int cudaFuncGetAttributes(void* attributes, const void* kernel) {
  DEVMETRICS_IN_RUNTIME(cudaFuncGetAttributes);
  announce_binaries();
  return call(theirs, attributes, kernel);
}

int cudaLaunchKernelExC(const void* config, const void* kernel, void** arguments) {
  DEVMETRICS_IN_RUNTIME(cudaLaunchKernelExC);
  announce_binaries();
  return call(theirs, config, kernel, arguments);
}

const char* cudaGetErrorString(int error) {
  DEVMETRICS_IN_RUNTIME(cudaGetErrorString);
  return theirs != nullptr ? theirs(error) : "torch has loaded no CUDA runtime";
}

// nvcc writes a stub for each kernel that names these, for the <<<>>> syntax, which we do not use.
int __cudaPopCallConfiguration() { return kNoRuntime; }
int __cudaGetKernel() { return kNoRuntime; }
int __cudaLaunchKernel() { return kNoRuntime; }
int cudaLaunchKernel() { return kNoRuntime; }

}  // extern "C"
// NOLINTEND(bugprone-reserved-identifier)

std::optional<bool> devmetrics::kernels::cuda::is_capturing(void* stream) {
  static auto* const theirs = in_runtime<int(void*, int*)>("cudaStreamIsCapturing");
  if (theirs == nullptr) return std::nullopt;
  int status = 0;
  // It fails when another stream's capture forbids this one; the next launch reports that.
  return call(theirs, stream, &status) == 0 && status != 0;
}

const devmetrics::kernels::DeviceKernels* devmetrics::kernels::cuda::built_kernels() {
#ifdef DEVMETRICS_CUDA
  return &all_kernels();
#else
  return nullptr;
#endif
}
