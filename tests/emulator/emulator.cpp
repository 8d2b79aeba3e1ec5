#include "emulator.h"

#include <ucontext.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <deque>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/common_interface_defs.h>
#endif

#include "kernels/cuda/kernels.h"
#include "kernels/registry.h"
#include "simulator.h"

namespace emulator {
namespace {

constexpr size_t kWarp = 32;
constexpr size_t kStackBytes = 65536;

enum class Stop : uint8_t { kBarrier, kShuffle, kEnd };

struct Context {
  ucontext_t registers;
  const void* stack;
  size_t stack_bytes;
};

struct Fiber {
  Context context;
  std::vector<char> stack = std::vector<char>(kStackBytes);
  Stop stop;
  // Two in turn, so that a shuffle needs one switch: no lane is ever two shuffles ahead.
  std::array<uint64_t, 2> offered;
  size_t shuffles;
};

// All under the simulator's lock.
bool reversed = false;
int calls_before_failure = -1;
std::deque<Fiber> fibers;
Context scheduler;
const std::function<void()>* body = nullptr;

void note_arrival([[maybe_unused]] Context& from) {
#ifdef __SANITIZE_ADDRESS__
  __sanitizer_finish_switch_fiber(nullptr, &from.stack, &from.stack_bytes);
#endif
}

void switch_between(Context& from, Context& to) {
#ifdef __SANITIZE_ADDRESS__
  __sanitizer_start_switch_fiber(nullptr, to.stack, to.stack_bytes);
#endif
  // Not swapcontext: ASan would forget what it knows of the stack.
  volatile bool resumed = false;
  getcontext(&from.registers);
  if (!resumed) {
    resumed = true;
    setcontext(&to.registers);
  }
  note_arrival(to);
}

void park(Stop stop) {
  Fiber& fiber = fibers[threadIdx.x];
  fiber.stop = stop;
  switch_between(fiber.context, scheduler);
}

[[noreturn]] void fiber_main() {
  note_arrival(scheduler);
  while (true) {
    (*body)();
    park(Stop::kEnd);
  }
}

void add_fiber() {
  Fiber& fiber = fibers.emplace_back();
  fiber.context.stack = fiber.stack.data();
  fiber.context.stack_bytes = kStackBytes;
  getcontext(&fiber.context.registers);
  fiber.context.registers.uc_stack = {fiber.stack.data(), 0, kStackBytes};
  makecontext(&fiber.context.registers, fiber_main, 0);
}

size_t in_order(size_t index, size_t count) { return reversed ? count - 1 - index : index; }

Stop common_stop(size_t first, size_t count) {
  for (size_t thread = first; thread < first + count; ++thread) {
    if (fibers[thread].stop == fibers[first].stop) continue;
    std::fputs("divergent barrier or shuffle\n", stderr);
    std::abort();
  }
  return fibers[first].stop;
}

void run_block(size_t threads) {
  for (size_t thread = 0; thread < threads; ++thread) fibers[thread].shuffles = 0;
  do {
    for (size_t warp = 0; warp < threads / kWarp; ++warp) {
      const size_t first = in_order(warp, threads / kWarp) * kWarp;
      do {
        for (size_t lane = 0; lane < kWarp; ++lane) {
          threadIdx.x = first + in_order(lane, kWarp);
          switch_between(scheduler, fibers[threadIdx.x].context);
        }
      } while (common_stop(first, kWarp) == Stop::kShuffle);
    }
  } while (common_stop(0, threads) == Stop::kBarrier);
}

}  // namespace

void launch(unsigned blocks, unsigned threads, void* stream,
            const std::vector<const void*>& addresses, const std::function<void()>& kernel) {
  sim::launch(stream, addresses, [&] {
    while (fibers.size() < threads) add_fiber();
    body = &kernel;
    gridDim.x = blocks;
    for (size_t block = 0; block < blocks; ++block) {
      blockIdx.x = in_order(block, blocks);
      run_block(threads);
    }
  });
}

void sync_block() { park(Stop::kBarrier); }

uint64_t shuffle_down(uint64_t value, int distance) {
  const size_t thread = threadIdx.x;
  const size_t turn = fibers[thread].shuffles++ % 2;
  fibers[thread].offered[turn] = value;
  park(Stop::kShuffle);
  return (thread % kWarp) + distance < kWarp ? fibers[thread + distance].offered[turn] : value;
}

bool is_capturing(void* stream) { return sim::is_capturing(stream); }

bool take_failure() {
  if (calls_before_failure < 0) return false;
  return calls_before_failure-- == 0;
}

}  // namespace emulator

void emulator_enable(bool enabled) {
  namespace kernels = devmetrics::kernels;
  kernels::register_kernels(sim::kType, enabled ? &kernels::cuda::all_kernels() : nullptr);
}

void emulator_reverse(bool reversed) { emulator::reversed = reversed; }
void emulator_fail_after(int calls) { emulator::calls_before_failure = calls; }
