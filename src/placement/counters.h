#pragma once

#include <c10/core/Device.h>

#include <atomic>

#include "devmetrics/ledger.h"
#include "devmetrics/target.h"

namespace devmetrics::placement {

/// The live side of a Ledger.
class Counters {
 public:
  void count_copy(c10::Device from, c10::Device to, int64_t bytes);
  void count_reasons(const at::Tensor& original, const detail::Target& target);
  /// A copy, with its reason, of memory that no tensor could describe.
  void count_reordering(const at::Tensor& copy);
  void count_skipped(int64_t tensors) { skipped_.fetch_add(tensors, std::memory_order_relaxed); }
  Ledger snapshot() const;

 private:
  struct Direction {
    std::atomic<int64_t> copies = 0;
    std::atomic<int64_t> bytes = 0;

    Traffic snapshot() const { return {copies.load(), bytes.load()}; }
  };

  Direction host_to_device_;
  Direction device_to_host_;
  Direction device_to_device_;
  Direction same_device_;
  std::atomic<int64_t> for_device_ = 0;
  std::atomic<int64_t> for_dtype_ = 0;
  std::atomic<int64_t> for_contiguity_ = 0;
  std::atomic<int64_t> skipped_ = 0;
};

}  // namespace devmetrics::placement
