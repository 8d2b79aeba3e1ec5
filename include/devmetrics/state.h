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
  kList,     ///< Rows that are appended, in memory that grows by doubling.
  kFault,    ///< An int64 flag for bad values found on a device. `compute` throws its message.
  kWarning,  ///< An int64 flag whose message is given once as a warning.
};

struct StateSpec {
  std::string name;
  StateKind kind;
  at::ScalarType dtype = at::kLong;  ///< float64 becomes float32 on a device that has none.
  std::vector<int64_t> shape{};      ///< For a list, of one row.
  std::string message{};

  static StateSpec count(std::string name) { return {std::move(name), StateKind::kCount}; }
  static StateSpec sum(std::string name) { return {std::move(name), StateKind::kSum, at::kDouble}; }
  static StateSpec list(std::string name, at::ScalarType dtype, std::vector<int64_t> row = {}) {
    return {std::move(name), StateKind::kList, dtype, std::move(row)};
  }
  static StateSpec fault(std::string name, std::string message) {
    return {.name = std::move(name), .kind = StateKind::kFault, .message = std::move(message)};
  }
  static StateSpec warning(std::string name, std::string message) {
    return {.name = std::move(name), .kind = StateKind::kWarning, .message = std::move(message)};
  }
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

  /// Appends rows to a kList, and returns them to be filled in.
  at::Tensor extend(Slot slot, int64_t rows);

  /// Raises a flag where a boolean scalar is true, with no wait.
  void raise_if(Slot slot, const at::Tensor& condition);

 private:
  friend class Partials;

  explicit State(std::vector<at::Tensor> tensors)
      : tensors_(std::move(tensors)), room_(tensors_.size()) {}

  std::vector<at::Tensor> tensors_;
  std::vector<at::Tensor> room_;  // for a list, the larger tensor that it is the start of
};

}  // namespace devmetrics
