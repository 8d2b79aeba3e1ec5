#pragma once

#include <ATen/record_function.h>

#include <optional>

#include "devmetrics/watch.h"

namespace devmetrics::placement {

/// The copy between devices, or the blocking read, that an op is about to make.
std::optional<Transfers> transfer_of(const at::RecordFunction& op);

}  // namespace devmetrics::placement
