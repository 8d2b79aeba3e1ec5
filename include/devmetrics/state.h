#pragma once

#include <ATen/core/Tensor.h>

#include <cstdint>
#include <string>
#include <vector>

#include "devmetrics/export.h"

namespace devmetrics {

/// How a piece of state merges. Everything else that the base does follows from that.
enum class StateKind : uint8_t {
  kCount,    ///< An int64 sum.
  kSum,      ///< A float64 sum; compensated float32 on a device that has no float64.
  kFault,    ///< An int64 flag for bad values found on a device. `compute` throws its message.
  kWarning,  ///< An int64 flag whose message is given once as a warning.
};

struct StateSpec {
  std::string name;
  StateKind kind;
  std::string message{};  ///< For flags.
};

/// Names a declared piece of state.
struct Slot {
  size_t index;
};

/// A metric's declared state on one device.
class DEVMETRICS_API State {
 public:
  /// Every metric has this one: the samples seen.
  static constexpr Slot kSamples{0};

  c10::Device device() const { return tensors_.front().device(); }

  /// The storage, for kernels that add into it.
  const at::Tensor& operator[](Slot slot) const { return tensors_[slot.index]; }

  /// The value of a kSum or kCount.
  at::Tensor sum(Slot slot) const;

  /// Adds to a kSum or kCount.
  void add(Slot slot, const at::Tensor& value);

 private:
  friend class Partials;

  explicit State(std::vector<at::Tensor> tensors) : tensors_(std::move(tensors)) {}

  std::vector<at::Tensor> tensors_;
};

}  // namespace devmetrics
