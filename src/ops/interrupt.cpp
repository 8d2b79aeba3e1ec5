#include "devmetrics/interrupt.h"

#include <atomic>

namespace devmetrics {
namespace {

std::atomic<void (*)()> interrupt_check = nullptr;

}  // namespace

void set_interrupt_check(void (*check)()) { interrupt_check = check; }

void detail::allow_interrupt() {
  if (void (*check)() = interrupt_check) check();
}

}  // namespace devmetrics
