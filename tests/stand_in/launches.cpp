// Kernels. Ours run in the emulator, with the grid and the parameters that the shipped library
// gave.
#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <string>
#include <unordered_map>

#include "emulated_kernels.h"
#include "machine.h"

namespace stand_in {
namespace {

constexpr size_t kMostParameterBytes = 4096;

thread_local int64_t passed_over = 0;
thread_local cudaLaunchConfig_t configured{};

/// The mangled name of each kernel, by the address of its stub.
std::unordered_map<const void*, const char*>& names() {
  static auto* const all = new std::unordered_map<const void*, const char*>;
  return *all;
}

std::string name_of(const void* kernel) {
  const auto held = lock();
  const auto found = names().find(kernel);
  return found == names().end() ? "unregistered" : emulator::kernel_name(found->second);
}

bool is_ours(const std::string& name) { return name.starts_with("devmetrics::"); }

/// A test's way to have a GPU or a driver that cannot load our code.
bool lacks_code_for(const std::string& name) {
  return is_ours(name) && std::getenv("STAND_IN_NO_CODE") != nullptr;
}

bool is_within_limits(const cudaLaunchConfig_t& config) {
  cudaDeviceProp gpu{};
  cudaGetDeviceProperties(&gpu, current_device());
  const auto fits = [](dim3 size, const int* most) {
    return size.x - 1 < static_cast<unsigned>(most[0]) &&
           size.y - 1 < static_cast<unsigned>(most[1]) &&
           size.z - 1 < static_cast<unsigned>(most[2]);
  };
  const dim3 block = config.blockDim;
  return fits(config.gridDim, gpu.maxGridSize) && fits(block, gpu.maxThreadsDim) &&
         block.x * block.y * block.z <= static_cast<unsigned>(gpu.maxThreadsPerBlock) &&
         config.dynamicSmemBytes <= gpu.sharedMemPerBlockOptin;
}

/// The emulator could read the host's memory or the other device's, but a GPU could not.
bool is_out_of_reach(const void* word) {
  constexpr uintptr_t kAboveAnySize = uintptr_t{1} << 40;
  const auto address = reinterpret_cast<uintptr_t>(word);
  auto* page = const_cast<char*>(static_cast<const char*>(word)) - (address % 4096);
  unsigned char resident = 0;
  return address > kAboveAnySize && mincore(page, 1, &resident) == 0 &&
         owner_of(word) != current_device();
}

cudaError_t launch(const cudaLaunchConfig_t& config, const void* kernel, void** arguments) {
  const std::string name = name_of(kernel);
  if (!is_within_limits(config))
    return refuse(cudaErrorInvalidConfiguration, "the grid or the block is out of range: " + name);
  if (device_of(config.stream) != current_device())
    return refuse(cudaErrorInvalidResourceHandle, "a stream of another device: " + name);
  const size_t blocks = size_t{config.gridDim.x} * config.gridDim.y * config.gridDim.z;
  if (!is_ours(name)) return pass_over(name, config.stream, blocks);

  const emulator::Binder bind = emulator::find_kernel(name);
  if (bind == nullptr || lacks_code_for(name))
    return refuse(cudaErrorNoKernelImageForDevice, "no code for " + name);
  const emulator::Call call = bind(arguments);
  if (call.parameter_bytes > kMostParameterBytes)
    return refuse(cudaErrorInvalidValue, "the parameters are too large: " + name);
  if (std::ranges::any_of(call.words, is_out_of_reach))
    return refuse(cudaErrorIllegalAddress, "a pointer that is not this device's: " + name);
  note("launch", name, config.stream, blocks);
  return enqueue(config.stream, [config, call] {
    emulator::run_grid(config.gridDim.x, config.blockDim.x, call.thread);
  });
}

}  // namespace

cudaError_t pass_over(std::string_view name, cudaStream_t stream, size_t blocks) {
  ++passed_over;
  note("launch", name, stream, blocks);
  return enqueue(stream, [] {});
}

}  // namespace stand_in

using namespace stand_in;

int64_t stand_in_passed_over() { return passed_over; }

// NOLINTBEGIN(bugprone-reserved-identifier, readability-inconsistent-declaration-parameter-name)
cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* kernel,
                                void** arguments) {
  return launch(*config, kernel, arguments);
}

cudaError_t cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                             size_t shared_bytes, cudaStream_t stream) {
  return launch({grid, block, shared_bytes, stream, nullptr, 0}, kernel, arguments);
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* kernel) {
  if (lacks_code_for(name_of(kernel)))
    return refuse(cudaErrorNoKernelImageForDevice, "no kernel image is available");
  *attributes = {};
  attributes->ptxVersion = attributes->binaryVersion = 90;
  attributes->maxThreadsPerBlock = 1024;
  attributes->numRegs = 32;
  return cudaSuccess;
}

cudaError_t cudaFuncSetAttribute(const void* /*kernel*/, cudaFuncAttribute /*attribute*/,
                                 int /*value*/) {
  return cudaSuccess;
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks,
                                                                   const void* /*kernel*/,
                                                                   int /*threads*/,
                                                                   size_t /*shared_bytes*/,
                                                                   unsigned /*flags*/) {
  *blocks = 2;
  return cudaSuccess;
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* kernel,
                                                          int threads, size_t shared_bytes) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, kernel, threads,
                                                                shared_bytes, 0);
}

// What the code that nvcc writes calls.
#pragma GCC visibility push(default)
extern "C" {

void** __cudaRegisterFatBinary(void* /*binary*/) {
  static void* handle = nullptr;
  return &handle;
}

void __cudaRegisterFunction(void** /*binary*/, const char* stub, char* /*code*/, const char* name) {
  const auto held = lock();
  names()[stub] = name;
}

void __cudaRegisterVar() {}
void __cudaRegisterFatBinaryEnd() {}
void __cudaUnregisterFatBinary() {}

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes,
                                     cudaStream_t stream) {
  configured = {grid, block, shared_bytes, stream, nullptr, 0};
  return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* shared_bytes,
                                       cudaStream_t* stream) {
  *grid = configured.gridDim;
  *block = configured.blockDim;
  *shared_bytes = configured.dynamicSmemBytes;
  *stream = configured.stream;
  return cudaSuccess;
}

cudaError_t __cudaGetKernel(const void** kernel, const void* stub) {
  *kernel = stub;
  return cudaSuccess;
}

cudaError_t __cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                               size_t shared_bytes, cudaStream_t stream) {
  return cudaLaunchKernel(kernel, grid, block, arguments, shared_bytes, stream);
}

}  // extern "C"
#pragma GCC visibility pop
// NOLINTEND(bugprone-reserved-identifier, readability-inconsistent-declaration-parameter-name)
