#pragma once

#include "core/weights.h"
#include "kernels/common/shares.h"
#include "ops/views.h"

namespace devmetrics::builtin {

/// A batch's weights, mask and parts as a kernel on the host reads them, with any copies that
/// takes.
class ShareViews {
 public:
  /// Whether the batch is on the host, and a kernel can read all of it.
  static bool can_read(const Batch& batch, const detail::Partition* partition);

  ShareViews(const Batch& batch, const detail::Partition* partition, bool has_series = false);

  kernels::Shares shares{};

 private:
  c10::SmallVector<ops::Series, 3> held_;
};

}  // namespace devmetrics::builtin
