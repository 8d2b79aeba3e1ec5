#pragma once

#include <span>

#include "placement/copier.h"

namespace devmetrics::placement {

/// Replaces each tensor that does not meet the target with a copy that does, ready for the current
/// stream; or none, if it throws. Tied tensors are copied once and stay tied, small ones cross
/// together, and undefined ones are passed over. The caller may reuse its host buffers on return.
void move_all(std::span<at::Tensor> tensors, const detail::Target& target, Counters& counters,
              Uploads uploads = Uploads::kBySize);

}  // namespace devmetrics::placement
