#pragma once

#include <vector>

#include "devmetrics/kernel.h"
#include "placement/counters.h"

#include "placement/mutex.h"

namespace devmetrics {

/// A kept tensor and its copies, one for each device and dtype. Each is complete before it is
/// handed out, so any stream may read it.
class Kernel::Replicas {
 public:
  explicit Replicas(const at::Tensor& tensor);

  const at::Tensor& home() const { return home_; }
  at::Tensor on(c10::Device device, at::ScalarType dtype, placement::Counters& counters);

 private:
  struct Replica {
    at::Tensor tensor;
    std::vector<c10::Stream> readers;  // streams that the allocator already knows of
  };

  Replica* find(c10::Device device, at::ScalarType dtype);
  Replica& make(c10::Device device, at::ScalarType dtype, placement::Counters& counters);

  at::Tensor home_;
  placement::Mutex mutex_;
  std::vector<Replica> replicas_;
};

}  // namespace devmetrics
