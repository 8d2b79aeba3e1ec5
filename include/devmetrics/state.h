#pragma once

#include <ATen/core/Tensor.h>

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "devmetrics/export.h"

namespace devmetrics {

/// How a slot, which is one named tensor of a state, merges. That also decides how it is saved and
/// how it is reduced over ranks.
enum class StateKind : uint8_t {
  kCount,  ///< An int64 sum.
  kSum,    ///< A float64 sum; compensated float32 on a device that has no float64.
  kMinimum,
  kMaximum,
  /// Of D variables, as (..., D + 1, D + 1): the first row is the count and the means, and below
  /// the means are the sums of products of deviations.
  kMoments,
  kList,     ///< Rows that are appended, in memory that grows by doubling.
  kAgreed,   ///< A number that must never change, such as a class count. It stays on the host.
  kFault,    ///< An int64 flag for bad values found on a device. `compute` throws its message.
  kWarning,  ///< An int64 flag whose message is given once as a warning.
  kLabels,   ///< For the library's own use: the groups that a SubgroupMetric has found.
};

struct StateSpec {
  /// The shape of the slot, or for a list the shape of one row.
  using Shape = std::optional<std::vector<int64_t>>;
  static constexpr std::nullopt_t kFromFirstBatch = std::nullopt;

  std::string name;
  StateKind kind;
  at::ScalarType dtype = at::kLong;  ///< float64 becomes float32 on a device that has none.
  Shape shape = scalar();
  std::string message{};
  /// For a slot whose shape is kFromFirstBatch: a reset makes it undefined again, and does not
  /// zero it. A fault may be such a slot.
  bool is_optional = false;

  static Shape scalar() { return std::vector<int64_t>(); }

  static StateSpec count(std::string name, Shape shape = scalar()) {
    return {std::move(name), StateKind::kCount, at::kLong, std::move(shape)};
  }
  static StateSpec sum(std::string name, Shape shape = scalar()) {
    return {std::move(name), StateKind::kSum, at::kDouble, std::move(shape)};
  }
  static StateSpec minimum(std::string name) {
    return {std::move(name), StateKind::kMinimum, at::kDouble};
  }
  static StateSpec maximum(std::string name) {
    return {std::move(name), StateKind::kMaximum, at::kDouble};
  }
  static StateSpec moments(std::string name, Shape shape = kFromFirstBatch) {
    return {std::move(name), StateKind::kMoments, at::kDouble, std::move(shape)};
  }
  static StateSpec list(std::string name, at::ScalarType dtype, Shape row = scalar()) {
    return {std::move(name), StateKind::kList, dtype, std::move(row)};
  }
  /// `what` names the value in an error, such as "the number of classes".
  static StateSpec agreed(std::string name, std::string what) {
    return {.name = std::move(name), .kind = StateKind::kAgreed, .message = std::move(what)};
  }
  static StateSpec fault(std::string name, std::string message) {
    return {.name = std::move(name), .kind = StateKind::kFault, .message = std::move(message)};
  }
  static StateSpec warning(std::string name, std::string message) {
    return {.name = std::move(name), .kind = StateKind::kWarning, .message = std::move(message)};
  }
};

/// A handle to one declared tensor of a state.
struct Slot {
  size_t index;
};

namespace detail {

struct Layout {
  std::string metric;
  std::vector<StateSpec> specs;

  // The rest is for a metric that splits its samples into parts; see core/split.h.

  Slot counted{0};  ///< The slot whose total is the number of samples that count.
  /// For each list, the lists that say which part each of its rows is in, outermost axis first.
  std::map<size_t, std::vector<Slot>> tags{};
  std::optional<Slot> labels{};  ///< The kLabels, which names the entries of the first axis.
};

class WholeState;

}  // namespace detail

/// A metric's state on one device. None of its methods waits for that device.
class DEVMETRICS_API State {
 public:
  /// The number of samples seen. Every metric has this slot.
  static constexpr Slot kSamples{0};
  static constexpr int64_t kNotAgreed = -1;

  c10::Device device() const { return tensors_.front().device(); }

  /// The slot's tensor, for kernels that add into it. It is undefined while its shape is not known.
  const at::Tensor& operator[](Slot slot) const { return tensors_[slot.index]; }

  /// The slot's tensor, which the first batch creates. Throws if it already has another shape.
  const at::Tensor& shaped(Slot slot, at::IntArrayRef shape);

  /// The value of a kSum or kCount.
  at::Tensor sum(Slot slot) const;

  /// Merges one batch's value into a slot of any kind but kAgreed. For a flag, pass a boolean
  /// tensor.
  void add(Slot slot, const at::Tensor& value);

  /// Throws a kFault's message, for a value found on the host.
  [[noreturn]] void fail(Slot slot) const;

  /// Reports a fault if any element of `bad` is true. On the host it throws, and on an accelerator
  /// it sets the slot's flag for `compute` to report.
  void screen(Slot slot, const at::Tensor& bad);

  /// Appends rows to a kList whose shape is known, and returns them to be filled in.
  at::Tensor extend(Slot slot, int64_t rows);

  /// Throws if the value, which must not be negative, differs from that of earlier batches.
  void agree(Slot slot, int64_t value);
  int64_t agreed(Slot slot) const { return *(*this)[slot].const_data_ptr<int64_t>(); }

 private:
  friend class detail::WholeState;

  /// What a slot was before an update changed more than its values.
  struct Undo {
    size_t index;
    at::Tensor tensor;
    at::Tensor room;
  };

  State(std::shared_ptr<const detail::Layout> layout, c10::Device device, bool is_scratch = false);
  const StateSpec& spec(Slot slot) const { return layout_->specs[slot.index]; }
  void replace(Slot slot, at::Tensor tensor, at::Tensor room = {});
  std::optional<at::IntArrayRef> shape_of(Slot slot) const;

  std::shared_ptr<const detail::Layout> layout_;
  std::vector<at::Tensor> tensors_;
  std::vector<at::Tensor> room_;  // for a list, the larger tensor that it is the start of
  // For a list on a device that compiles graphs, the batches that follow its rows. Each step would
  // compile anew if it wrote to a list that grows.
  std::vector<std::vector<at::Tensor>> set_aside_;
  std::vector<Undo> undo_;
  bool is_scratch_;       // it holds one batch, so a graph's replay may blank it again
  bool is_blank_ = true;  // then a batch may set other shapes than the last one did
};

}  // namespace devmetrics
