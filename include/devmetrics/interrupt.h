#pragma once

#include "devmetrics/export.h"

namespace devmetrics {

/// Long work in `update` and `compute` calls `check` often, from any of its threads, and stops if
/// that throws. Null turns it off. Python sets one, for Ctrl-C.
DEVMETRICS_API void set_interrupt_check(void (*check)());

namespace detail {

void allow_interrupt();

}  // namespace detail
}  // namespace devmetrics
