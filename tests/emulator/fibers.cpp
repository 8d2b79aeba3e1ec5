// The threads of a block, as fibers on the calling thread.
#include <ucontext.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <deque>
#include <mutex>
#include <utility>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/common_interface_defs.h>
#endif

#include "emulator.h"

namespace emulator {
namespace {

constexpr size_t kWarp = 32;
constexpr size_t kStackBytes = 65536;

enum class Stop : uint8_t { kBarrier, kShuffle, kEnd };

struct Context {
  std::array<void*, 5> jump_buffer;
  ucontext_t* start;  // until it has run
  const void* stack;
  size_t stack_bytes;
};

struct Fiber {
  ucontext_t start;
  Context context;
  std::vector<char> stack = std::vector<char>(kStackBytes);
  Stop stop;
  // Two in turn, so that a shuffle needs one switch: no lane is ever two shuffles ahead.
  std::array<uint64_t, 2> offered;
  size_t shuffles;
};

std::mutex running;  // guards the rest
bool reversed = false;
std::deque<Fiber> fibers;
Context scheduler;
const std::function<void()>* body = nullptr;

void note_arrival([[maybe_unused]] Context& from) {
#ifdef __SANITIZE_ADDRESS__
  __sanitizer_finish_switch_fiber(nullptr, &from.stack, &from.stack_bytes);
#endif
}

/// Not swapcontext, which makes system calls, and makes ASan forget what it knows of the stack.
__attribute__((noinline, no_sanitize_address)) void jump_to(Context& to) {
  if (to.start != nullptr) setcontext(std::exchange(to.start, nullptr));
  __builtin_longjmp(to.jump_buffer.data(), 1);
}

/// ASan would forget the stack too, if the compiler saw that the call never returns.
void (*volatile jump)(Context&) = jump_to;

void switch_between(Context& from, Context& to) {
#ifdef __SANITIZE_ADDRESS__
  __sanitizer_start_switch_fiber(nullptr, to.stack, to.stack_bytes);
#endif
  if (__builtin_setjmp(from.jump_buffer.data()) == 0) jump(to);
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
  fiber.context.start = &fiber.start;
  getcontext(&fiber.start);
  fiber.start.uc_stack = {fiber.stack.data(), 0, kStackBytes};
  makecontext(&fiber.start, fiber_main, 0);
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

void run_grid(unsigned blocks, unsigned threads, const std::function<void()>& thread) {
  const std::scoped_lock lock(running);
  while (fibers.size() < threads) add_fiber();
  body = &thread;
  gridDim.x = blocks;
  for (size_t block = 0; block < blocks; ++block) {
    blockIdx.x = in_order(block, blocks);
    run_block(threads);
  }
}

void sync_block() { park(Stop::kBarrier); }

uint64_t shuffle_down(uint64_t value, int distance) {
  const size_t thread = threadIdx.x;
  const size_t turn = fibers[thread].shuffles++ % 2;
  fibers[thread].offered[turn] = value;
  park(Stop::kShuffle);
  return (thread % kWarp) + distance < kWarp ? fibers[thread + distance].offered[turn] : value;
}

}  // namespace emulator

void emulator_reverse(bool reversed) { emulator::reversed = reversed; }
