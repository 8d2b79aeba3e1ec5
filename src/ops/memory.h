#pragma once

#include <c10/util/Exception.h>
#include <sys/mman.h>
#include <unistd.h>

#include <memory>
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

/// For a large block that is not yet touched: its small pages would take longer to fault in than
/// the work on them takes. Only advice, so a refusal does not matter.
inline void prefer_huge_pages([[maybe_unused]] void* data, [[maybe_unused]] size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr size_t kHugePage = size_t{2} << 20;
  if (bytes >= 16 * kHugePage && std::align(kHugePage, kHugePage, data, bytes) != nullptr)
    madvise(data, bytes / kHugePage * kHugePage, MADV_HUGEPAGE);
#endif
}

}  // namespace devmetrics::ops
