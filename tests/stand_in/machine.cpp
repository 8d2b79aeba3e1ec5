// The log, errors, and what the devices say of themselves.
#include "machine.h"

#include <array>
#include <atomic>
#include <cstdio>
#include <string>
#include <utility>

namespace stand_in {
namespace {

constexpr size_t kLongestLog = size_t{64} << 20;  // for programs that never take it
constexpr size_t kDeviceBytes = size_t{80} << 30;

thread_local int current = 0;
thread_local cudaError_t last_error = cudaSuccess;
thread_local std::array<char, 512> last_reason{};
std::array<std::atomic<bool>, kDevices> has_context{};
std::atomic<bool> has_values = true;

std::string& log() {
  static auto* const lines = new std::string;  // torch still calls while it exits
  return *lines;
}

/// An H100.
cudaDeviceProp properties() {
  cudaDeviceProp gpu{};
  std::snprintf(gpu.name, sizeof(gpu.name), "stand-in for a GPU");
  gpu.major = 9;
  gpu.totalGlobalMem = kDeviceBytes;
  gpu.l2CacheSize = 50 << 20;
  gpu.multiProcessorCount = 132;
  gpu.warpSize = 32;
  gpu.maxBlocksPerMultiProcessor = 32;
  gpu.maxThreadsPerMultiProcessor = 2048;
  gpu.maxThreadsPerBlock = gpu.maxThreadsDim[0] = gpu.maxThreadsDim[1] = 1024;
  gpu.maxThreadsDim[2] = 64;
  gpu.maxGridSize[0] = 0x7fffffff;
  gpu.maxGridSize[1] = gpu.maxGridSize[2] = 0xffff;
  gpu.regsPerBlock = gpu.regsPerMultiprocessor = 1 << 16;
  gpu.sharedMemPerBlock = 48 << 10;
  gpu.sharedMemPerBlockOptin = gpu.sharedMemPerMultiprocessor = 227 << 10;
  return gpu;
}

template <class T, class Value>
cudaError_t answer(T* out, Value value) {
  *out = static_cast<T>(value);
  return cudaSuccess;
}

}  // namespace

std::unique_lock<std::recursive_mutex> lock() {
  static auto* const mutex = new std::recursive_mutex;
  return std::unique_lock(*mutex);
}

int current_device() {
  has_context[current] = true;
  return current;
}

cudaError_t refuse(cudaError_t error, std::string_view why) {
  note("refusal", why, nullptr);
  std::snprintf(last_reason.data(), last_reason.size(), "%s", std::string(why).c_str());
  return last_error = error;
}

void note(std::string_view kind, std::string_view name, cudaStream_t stream, size_t size) {
  const auto held = lock();
  if (log().size() > kLongestLog) log() = "refusal\tthe log overflowed\t0\t0\t0\n";
  log().append(kind).append("\t").append(name);
  const auto device = static_cast<size_t>(device_of(stream));
  for (const size_t number : {device, reinterpret_cast<size_t>(stream), size})
    log().append("\t").append(std::to_string(number));
  log().append("\n");
}

}  // namespace stand_in

using namespace stand_in;

const char* stand_in_take_log() {
  thread_local std::string taken;
  const auto held = lock();
  taken = std::exchange(log(), {});
  return taken.c_str();
}

void stand_in_set_values(bool computed) { has_values = computed; }
bool stand_in_has_values() { return has_values; }

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
cudaError_t cudaGetLastError() { return std::exchange(last_error, cudaSuccess); }
cudaError_t cudaPeekAtLastError() { return last_error; }
const char* cudaGetErrorName(cudaError_t /*error*/) { return "refused by the stand-in"; }

const char* cudaGetErrorString(cudaError_t /*error*/) {
  return last_reason[0] != 0 ? last_reason.data() : "a call that the stand-in does not define";
}

cudaError_t cudaDriverGetVersion(int* version) { return answer(version, CUDART_VERSION); }
cudaError_t cudaRuntimeGetVersion(int* version) { return answer(version, CUDART_VERSION); }
cudaError_t cudaGetDeviceCount(int* count) { return answer(count, kDevices); }
cudaError_t cudaGetDevice(int* device) { return answer(device, current); }

cudaError_t cudaSetDevice(int device) {
  if (device < 0 || device >= kDevices) return refuse(cudaErrorInvalidDevice, "no such device");
  has_context[current = device] = true;
  return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* gpu, int /*device*/) {
  return answer(gpu, properties());
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int /*device*/) {
  const cudaDeviceProp gpu = properties();
  // clang-format off
  switch (attribute) {
    case cudaDevAttrMultiProcessorCount: return answer(value, gpu.multiProcessorCount);
    case cudaDevAttrComputeCapabilityMajor: return answer(value, gpu.major);
    case cudaDevAttrComputeCapabilityMinor: return answer(value, gpu.minor);
    case cudaDevAttrMaxGridDimX: return answer(value, gpu.maxGridSize[0]);
    case cudaDevAttrWarpSize: return answer(value, gpu.warpSize);
    case cudaDevAttrMaxSharedMemoryPerBlock: return answer(value, gpu.sharedMemPerBlock);
    case cudaDevAttrMaxSharedMemoryPerBlockOptin: return answer(value, gpu.sharedMemPerBlockOptin);
    case cudaDevAttrMaxThreadsPerBlock: return answer(value, gpu.maxThreadsPerBlock);
    case cudaDevAttrMaxThreadsPerMultiProcessor: return answer(value, gpu.maxThreadsPerMultiProcessor);
    default: return refuse(cudaErrorInvalidValue, std::string("attribute ").append(std::to_string(attribute)));
  }
  // clang-format on
}

cudaError_t cudaDeviceCanAccessPeer(int* can, int /*device*/, int /*peer*/) {
  return answer(can, false);
}

cudaError_t cudaMemGetInfo(size_t* free, size_t* total) {
  *free = kDeviceBytes;
  return answer(total, kDeviceBytes);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

extern "C" DEVMETRICS_API int cuDevicePrimaryCtxGetState(int device, unsigned* /*flags*/,
                                                         int* is_active) {
  return answer(is_active, has_context.at(device).load());
}
