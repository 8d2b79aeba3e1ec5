#pragma once

#include <c10/util/Exception.h>
#include <unistd.h>

#include <string_view>

namespace devmetrics::ops {

/// Throws unless a state of so many 8-byte numbers fits with room for the copies that compute
/// makes.
inline void check_state_fits(std::string_view op, double numbers, std::string_view advice) {
  static const double room =
      static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE)) / 4;
  TORCH_CHECK_VALUE(8 * numbers <= room, op, ": its state would take ", 8 * numbers / 1e9,
                    " GB, over a quarter of this machine's memory; ", advice);
}

}  // namespace devmetrics::ops
