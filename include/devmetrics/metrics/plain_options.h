// `make generate` writes this file from metrics/*/definitions.cpp.
#pragma once

#include "devmetrics/arbiter.h"

namespace devmetrics::metrics {

struct PlainOptions {
  c10::Device device = c10::kCPU;
  std::optional<DeviceArbiter> arbiter{};

  static void fields(auto& /*self*/, auto /*visit*/) {}
};

}  // namespace devmetrics::metrics
