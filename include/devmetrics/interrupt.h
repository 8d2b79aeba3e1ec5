#pragma once

#include "devmetrics/export.h"

namespace devmetrics {

/// Sets a function that can interrupt long work. `update` and `compute` call `check` often, from
/// any of their threads, and stop if it throws. Null removes it. Python sets one for Ctrl-C.
DEVMETRICS_API void set_interrupt_check(void (*check)());

namespace detail {

void allow_interrupt();

}  // namespace detail
}  // namespace devmetrics
