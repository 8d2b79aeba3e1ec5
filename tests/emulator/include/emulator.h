#pragma once

#include <cstdint>
#include <cstring>
#include <functional>
#include <typeinfo>
#include <utility>
#include <vector>

#include "devmetrics/export.h"
#include "emulated_kernels.h"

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

/// Where launches go. It takes a stream, the words of the arguments, and the run of the grid.
inline void (*submit)(void*, const std::vector<const void*>&, const std::function<void()>&);

void sync_block();
uint64_t shuffle_down(uint64_t value, int distance);

inline int calls_before_failure = -1;

inline bool take_failure() {
  if (calls_before_failure < 0) return false;
  return calls_before_failure-- == 0;
}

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

/// Naming `binder` registers the kernel when the program starts.
template <auto Kernel>
struct Registered {
  template <class... Parameters>
  static Call call(void (* /*kernel*/)(Parameters...),
                   const std::type_identity_t<Parameters>&... arguments) {
    Call result{[=] { Kernel(arguments...); },
                {},
                (sizeof(Parameters) + ... + 0)};  // NOLINT(bugprone-sizeof-expression)
    (collect_addresses<Parameters>(arguments, result.words), ...);
    return result;
  }

  template <class... Parameters>
  static Call bind(void (*kernel)(Parameters...), void** arguments) {
    return [&]<size_t... Index>(std::index_sequence<Index...>) {
      return call(kernel, *static_cast<const Parameters*>(arguments[Index])...);
    }(std::index_sequence_for<Parameters...>());
  }

  static inline const Binder binder = add_kernel(
      typeid(Registered).name(), [](void** arguments) { return bind(Kernel, arguments); });
};

}  // namespace emulator

extern "C" {

/// Whether the simulated accelerator has the CUDA kernels, or takes the ATen form.
DEVMETRICS_API void emulator_enable(bool enabled);

/// Whether threads and blocks run from last to first.
DEVMETRICS_API void emulator_reverse(bool reversed);

/// Makes one CUDA call fail, after this many more have succeeded.
DEVMETRICS_API void emulator_fail_after(int calls);
}
