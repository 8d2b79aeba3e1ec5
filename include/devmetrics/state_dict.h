#pragma once

#include <ATen/core/Tensor.h>

#include <map>
#include <string>

#include "devmetrics/options.h"

namespace devmetrics {

/// A copy of a metric's data, on the host. docs/ranks.md gives the format.
struct StateDict {
  static constexpr int64_t kFormat = 2;  ///< The newest that this release reads.
  using Tensors = std::map<std::string, at::Tensor>;

  int64_t format = 1;  ///< The oldest that can hold the data.
  std::string metric;
  Settings options;
  Tensors state;         ///< One rank's own.
  Tensors shared_state;  ///< A whole job's, which counts once however many ranks load it.
  int64_t checksum = 0;  ///< Of all the above.
};

}  // namespace devmetrics
