#pragma once

#include <cstdint>
#include <iosfwd>

#include "devmetrics/export.h"

namespace devmetrics {

struct Traffic {
  int64_t copies = 0;
  int64_t bytes = 0;

  bool operator==(const Traffic&) const = default;
};

/// How many tensors were copied for each reason. One may have several.
struct Reasons {
  int64_t device = 0;
  int64_t dtype = 0;
  int64_t contiguity = 0;

  bool operator==(const Reasons&) const = default;
};

/// What one arbiter has moved since it was made.
struct Ledger {
  Traffic host_to_device;
  Traffic device_to_host;
  Traffic device_to_device;
  Traffic same_device;  ///< Copies only for dtype or contiguity.
  Reasons reasons;
  int64_t skipped = 0;  ///< Tensors that needed no copy, and uses of a Kernel's cached copy.

  int64_t copies() const {
    return host_to_device.copies + device_to_host.copies + device_to_device.copies +
           same_device.copies;
  }
  int64_t bytes() const {
    return host_to_device.bytes + device_to_host.bytes + device_to_device.bytes + same_device.bytes;
  }
};

DEVMETRICS_API std::ostream& operator<<(std::ostream& out, const Ledger& ledger);

}  // namespace devmetrics
