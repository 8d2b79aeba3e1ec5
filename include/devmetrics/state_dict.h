#pragma once

#include <ATen/core/Tensor.h>

#include <map>
#include <string>

#include "devmetrics/options.h"

namespace devmetrics {

/// A copy of a metric's data, on the host. docs/ranks.md gives the format.
struct StateDict {
  static constexpr int64_t kFormat = 2;  ///< The newest format that this release reads.
  using Tensors = std::map<std::string, at::Tensor>;

  int64_t format = 1;  ///< The oldest format that can hold this data.
  std::string metric;
  Settings options;
  Tensors state;         ///< One rank's own data.
  Tensors shared_state;  ///< The data of all ranks, which counts once however many load it.
  int64_t checksum = 0;  ///< A hash of all the other fields.
};

}  // namespace devmetrics
