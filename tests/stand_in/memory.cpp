// Allocations and copies.
#include <sys/mman.h>

#include <cstring>
#include <map>
#include <string>

#include "machine.h"

namespace stand_in {
namespace {

constexpr size_t kPage = 4096;
constexpr size_t kLargestPoisoned = size_t{2} << 20;

struct Allocation {
  size_t bytes;
  int owner;
};

std::map<const char*, Allocation>& allocations() {
  static auto* const all = new std::map<const char*, Allocation>;
  return *all;
}

/// Pages cost nothing until they are touched. The one after the end cannot be.
cudaError_t allocate(void** address, size_t bytes, int owner) {
  if (const cudaError_t error = refuse_in_capture("an allocation")) return error;
  void* pages = mmap(nullptr, bytes + (2 * kPage), PROT_NONE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (pages == MAP_FAILED || mprotect(pages, bytes, PROT_READ | PROT_WRITE) != 0)
    return refuse(cudaErrorMemoryAllocation, "out of memory");
  if (bytes <= kLargestPoisoned) std::memset(pages, 0xff, bytes);  // NaN in every float type
  const auto held = lock();
  allocations()[static_cast<char*>(*address = pages)] = {bytes, owner};
  return cudaSuccess;
}

cudaError_t release(void* address) {
  if (address == nullptr) return cudaSuccess;
  if (const cudaError_t error = refuse_in_capture("freeing memory")) return error;
  const auto held = lock();
  const auto node = allocations().extract(static_cast<char*>(address));
  if (node.empty()) return refuse(cudaErrorInvalidValue, "freeing memory that was not allocated");
  munmap(address, node.mapped().bytes + (2 * kPage));
  return cudaSuccess;
}

std::string name_of(int owner) {
  if (owner >= 0) return "cuda:" + std::to_string(owner);
  return owner == kPinned ? "pinned" : "pageable";
}

cudaError_t copy(void* to, const void* from, size_t bytes, cudaStream_t stream) {
  const int source = owner_of(from);
  const int destination = owner_of(to);
  if (source == destination) {
    note("launch", "memcpy", stream);
  } else {
    note("copy", name_of(source) + " to " + name_of(destination), stream, bytes);
  }
  // However it was asked for, a download to pageable memory ends before the call returns.
  if (const cudaError_t error = destination == kPageable ? wait_for(stream) : cudaSuccess)
    return error;
  return enqueue(stream, [=] { std::memmove(to, from, bytes); });
}

}  // namespace

int owner_of(const void* address) {
  const auto* byte = static_cast<const char*>(address);
  const auto held = lock();
  auto found = allocations().upper_bound(byte);
  if (found == allocations().begin()) return kPageable;
  --found;
  return byte < found->first + found->second.bytes ? found->second.owner : kPageable;
}

}  // namespace stand_in

using namespace stand_in;

int64_t stand_in_pinned_bytes() {
  const auto held = lock();
  size_t bytes = 0;
  for (const auto& [address, each] : allocations()) bytes += each.owner == kPinned ? each.bytes : 0;
  return static_cast<int64_t>(bytes);
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
cudaError_t cudaMalloc(void** address, size_t bytes) {
  return allocate(address, bytes, current_device());
}

cudaError_t cudaHostAlloc(void** address, size_t bytes, unsigned /*flags*/) {
  return allocate(address, bytes, kPinned);
}

cudaError_t cudaFree(void* address) { return release(address); }
cudaError_t cudaFreeHost(void* address) { return release(address); }

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* address) {
  const int owner = owner_of(address);
  *attributes = {};
  if (owner == kPageable) return cudaSuccess;
  attributes->type = owner == kPinned ? cudaMemoryTypeHost : cudaMemoryTypeDevice;
  attributes->device = std::max(owner, 0);
  return cudaSuccess;
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind /*kind*/,
                            cudaStream_t stream) {
  return copy(to, from, bytes, stream);
}

cudaError_t cudaMemcpyPeerAsync(void* to, int /*to_device*/, const void* from, int /*from_device*/,
                                size_t bytes, cudaStream_t stream) {
  return copy(to, from, bytes, stream);
}

cudaError_t cudaMemsetAsync(void* to, int value, size_t bytes, cudaStream_t stream) {
  note("launch", "memset", stream);
  return enqueue(stream, [=] { std::memset(to, value, bytes); });
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
