#include "placement/counters.h"

#include <ostream>

namespace devmetrics {
namespace placement {

void Counters::count_copy(c10::Device from, c10::Device to, int64_t bytes) {
  Direction* direction = &device_to_device_;
  if (from.is_cpu()) direction = &host_to_device_;
  if (to.is_cpu()) direction = &device_to_host_;
  direction->copies += 1;
  direction->bytes += bytes;
}

Ledger Counters::snapshot() const {
  return {.host_to_device = host_to_device_.snapshot(),
          .device_to_host = device_to_host_.snapshot(),
          .device_to_device = device_to_device_.snapshot(),
          .skipped = skipped_.load()};
}

}  // namespace placement

std::ostream& operator<<(std::ostream& out, const Ledger& ledger) {
  const auto print = [&](const char* name, Traffic traffic) {
    out << name << "=" << traffic.copies << " (" << traffic.bytes << " B), ";
  };
  out << "Ledger(";
  print("host_to_device", ledger.host_to_device);
  print("device_to_host", ledger.device_to_host);
  print("device_to_device", ledger.device_to_device);
  return out << "skipped=" << ledger.skipped << ")";
}

}  // namespace devmetrics
