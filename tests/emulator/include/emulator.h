#pragma once

#include <cstdint>
#include <cstring>
#include <functional>
#include <vector>

#include "devmetrics/export.h"

// Runs CUDA source on the CPU, as kernels of the simulated accelerator. Each thread of a block is a
// fiber that runs as far as it can before the next starts, so a missing barrier gives a wrong
// result in one of the two orders. A barrier that only some threads reach aborts. Blocks run in
// turn, so races between blocks are not seen.

// NOLINTBEGIN(readability-identifier-naming)
struct dim3 {
  unsigned x = 1;
};
inline dim3 threadIdx;
inline dim3 blockIdx;
inline dim3 gridDim;
// NOLINTEND(readability-identifier-naming)

namespace emulator {

void launch(unsigned blocks, unsigned threads, void* stream,
            const std::vector<const void*>& addresses, const std::function<void()>& kernel);
void sync_block();
uint64_t shuffle_down(uint64_t value, int distance);
bool is_capturing(void* stream);
bool take_failure();

/// Every word of an argument that could be a pointer, for the simulator's race check.
template <class T>
void collect_addresses([[maybe_unused]] T argument,
                       [[maybe_unused]] std::vector<const void*>& addresses) {
#if __has_builtin(__builtin_clear_padding)  // or stale pointers in the padding would count
  __builtin_clear_padding(&argument);
  constexpr size_t kBytes = sizeof(T);  // NOLINT(bugprone-sizeof-expression)
  const size_t first = addresses.size();
  addresses.resize(first + (kBytes / 8));
  std::memcpy(static_cast<void*>(addresses.data() + first), static_cast<const void*>(&argument),
              kBytes / 8 * 8);
#endif
}

}  // namespace emulator

extern "C" {

/// Whether the simulated accelerator has the CUDA kernels, or takes the ATen form.
DEVMETRICS_API void emulator_enable(bool enabled);

/// Whether threads and blocks run from last to first.
DEVMETRICS_API void emulator_reverse(bool reversed);

/// Makes one CUDA call fail, after this many more have succeeded.
DEVMETRICS_API void emulator_fail_after(int calls);
}
