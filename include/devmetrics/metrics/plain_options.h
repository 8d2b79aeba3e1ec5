#pragma once

#include "devmetrics/arbiter.h"

namespace devmetrics::metrics {

/// Of a metric with no settings.
struct PlainOptions {
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};

  static void fields(auto& /*self*/, auto /*visit*/) {}
};

}  // namespace devmetrics::metrics
