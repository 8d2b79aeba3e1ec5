#include "devmetrics/state.h"

#include <c10/core/InferenceMode.h>

#include "ops/sum.h"
#include "placement/devices.h"

namespace devmetrics {

// NOLINTBEGIN(readability-make-member-function-const): they write to the tensors

at::Tensor State::sum(Slot slot) const { return ops::value_of_sum((*this)[slot]); }

void State::add(Slot slot, const at::Tensor& value) { ops::add_to_sum((*this)[slot], value); }

at::Tensor State::extend(Slot slot, int64_t rows) {
  at::Tensor& list = tensors_[slot.index];
  at::Tensor& room = room_[slot.index];
  const std::optional<c10::Stream> stream = placement::current_stream(list.device());
  TORCH_CHECK(!stream || !placement::is_capturing(*stream),
              "a metric that keeps each sample cannot be captured in a graph, since every replay "
              "would write the same rows; update it outside the graph");
  const c10::InferenceMode normal_tensors(false);
  const int64_t length = list.size(0);
  if (!room.defined() || room.size(0) < length + rows) {
    std::vector<int64_t> shape = list.sizes().vec();
    shape[0] = std::max(length + rows, 2 * length);
    at::Tensor larger = list.new_empty(shape);
    larger.slice(0, 0, length).copy_(list);
    room = std::move(larger);
  }
  list = room.slice(0, 0, length + rows);
  return room.slice(0, length, length + rows);
}

void State::raise_if(Slot slot, const at::Tensor& condition) {
  (*this)[slot].bitwise_or_(condition);
}

// NOLINTEND(readability-make-member-function-const)

}  // namespace devmetrics
