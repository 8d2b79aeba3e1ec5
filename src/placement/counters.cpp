#include "placement/counters.h"

#include <ostream>

namespace devmetrics {
namespace placement {

void Counters::count_copy(c10::Device from, c10::Device to, int64_t bytes) {
  Direction* direction = &device_to_device_;
  if (from.is_cpu()) direction = &host_to_device_;
  if (to.is_cpu()) direction = &device_to_host_;
  if (from == to) direction = &same_device_;
  direction->copies += 1;
  direction->bytes += bytes;
}

void Counters::count_reasons(const at::Tensor& original, const detail::Target& target) {
  if (target.moves(original)) ++for_device_;
  if (target.casts(original)) ++for_dtype_;
  if (target.reorders(original)) ++for_contiguity_;
}

void Counters::count_reordering(const at::Tensor& copy) {
  count_copy(copy.device(), copy.device(), static_cast<int64_t>(copy.nbytes()));
  ++for_contiguity_;
}

Ledger Counters::snapshot() const {
  return {.host_to_device = host_to_device_.snapshot(),
          .device_to_host = device_to_host_.snapshot(),
          .device_to_device = device_to_device_.snapshot(),
          .same_device = same_device_.snapshot(),
          .reasons = {for_device_.load(), for_dtype_.load(), for_contiguity_.load()},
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
  print("same_device", ledger.same_device);
  out << "reasons={device: " << ledger.reasons.device << ", dtype: " << ledger.reasons.dtype
      << ", contiguity: " << ledger.reasons.contiguity << "}, ";
  return out << "skipped=" << ledger.skipped << ")";
}

}  // namespace devmetrics
