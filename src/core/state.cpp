#include "devmetrics/state.h"

#include <ATen/ops/full.h>
#include <c10/core/InferenceMode.h>

#include "core/whole_state.h"
#include "ops/memory.h"
#include "ops/sum.h"
#include "placement/devices.h"

namespace devmetrics {
namespace {

void refuse_capture(c10::Device device, const std::string& metric, const char* why) {
  const std::optional<c10::Stream> stream = placement::current_stream(device);
  TORCH_CHECK(!stream || !placement::is_capturing(*stream), metric, ": ", why);
}

at::Tensor blank(const StateSpec& spec, std::vector<int64_t> shape, c10::Device device,
                 const std::string& metric, bool is_scratch) {
  if (spec.kind == StateKind::kAgreed) device = at::kCPU;
  if (!is_scratch) {  // each replay would blank it again
    refuse_capture(device, metric,
                   "its state cannot be made while a graph is being captured; call update() and "
                   "reset() once before the capture");
  }
  // Inference tensors could not be updated outside inference mode.
  const c10::InferenceMode normal_tensors(false);
  if (spec.kind == StateKind::kSum) return ops::zero_sum(shape, device);
  if (spec.kind == StateKind::kList) shape.insert(shape.begin(), 0);
  const at::ScalarType dtype = spec.dtype == at::kDouble ? ops::widest_float(device) : spec.dtype;
  return at::full(shape, detail::blank_value(spec.kind), at::device(device).dtype(dtype));
}

}  // namespace

State::State(std::shared_ptr<const detail::Layout> layout, c10::Device device, bool is_scratch)
    : layout_(std::move(layout)),
      room_(layout_->specs.size()),
      set_aside_(layout_->specs.size()),
      is_scratch_(is_scratch) {
  for (const StateSpec& each : layout_->specs) {
    tensors_.push_back(each.shape ? blank(each, *each.shape, device, layout_->metric, is_scratch)
                                  : at::Tensor());
  }
}

std::optional<at::IntArrayRef> State::shape_of(Slot slot) const {
  const at::Tensor& tensor = (*this)[slot];
  if (!tensor.defined()) return std::nullopt;
  const StateKind kind = spec(slot).kind;
  const bool has_lead =
      kind == StateKind::kList || (kind == StateKind::kSum && ops::is_compensated(tensor));
  return tensor.sizes().slice(has_lead ? 1 : 0);
}

void State::replace(Slot slot, at::Tensor tensor, at::Tensor room) {
  undo_.push_back({slot.index, std::exchange(tensors_[slot.index], std::move(tensor)),
                   std::exchange(room_[slot.index], std::move(room))});
}

const at::Tensor& State::shaped(Slot slot, at::IntArrayRef shape) {
  const std::optional<at::IntArrayRef> known = shape_of(slot);
  if (known && known->equals(shape)) return (*this)[slot];
  TORCH_CHECK_VALUE(!spec(slot).shape && (!known || is_blank_), layout_->metric,
                    ": this data gives '", spec(slot).name, "' the shape ", shape,
                    ", but earlier data gave it ", *known,
                    "; keep the same dimensions, or call reset()");
  replace(slot, blank(spec(slot), shape.vec(), device(), layout_->metric, is_scratch_));
  return (*this)[slot];
}

at::Tensor State::sum(Slot slot) const { return ops::value_of_sum((*this)[slot]); }

void State::add(Slot slot, const at::Tensor& value) {
  const StateKind kind = spec(slot).kind;
  const at::Tensor& own = shaped(slot, value.sizes().slice(kind == StateKind::kList ? 1 : 0));
  switch (kind) {
    case StateKind::kCount:
    case StateKind::kSum:
    case StateKind::kMinimum:
    case StateKind::kMaximum:
    case StateKind::kMoments:
      return detail::merge_values(kind, own, value);
    case StateKind::kLabels:
      own.copy_(value);
      return;
    case StateKind::kList:
      extend(slot, value.size(0)).copy_(value);
      return;
    case StateKind::kFault:
    case StateKind::kWarning:
      own.bitwise_or_(value);
      return;
    case StateKind::kAgreed:
      TORCH_CHECK(false, "use agree() for '", spec(slot).name, "'");
  }
}

void State::fail(Slot slot) const { detail::throw_fault(*layout_, slot); }

void State::screen(Slot slot, const at::Tensor& bad) {
  if (!bad.is_cpu()) return add(slot, bad.any());
  if (bad.any().item<bool>()) fail(slot);
}

at::Tensor State::extend(Slot slot, int64_t rows) {
  refuse_capture(
      device(), layout_->metric,
      "a metric that keeps each sample cannot be captured in a graph, since every replay "
      "would write the same rows; update it outside the graph");
  const c10::InferenceMode normal_tensors(false);
  detail::WholeState::join_set_aside(*this, slot);
  const at::Tensor list = (*this)[slot];
  const int64_t length = list.size(0);
  at::Tensor room = room_[slot.index];
  if (!room.defined() || room.size(0) < length + rows) {
    std::vector<int64_t> shape = list.sizes().vec();
    shape[0] = std::max(length + rows, 2 * length);
    room = list.new_empty(shape);
    if (room.is_cpu() && placement::is_plain_memory(room))
      ops::prefer_huge_pages(room.mutable_data_ptr(), room.nbytes());
    room.slice(0, 0, length).copy_(list);
  }
  replace(slot, room.slice(0, 0, length + rows), room);
  return room.slice(0, length, length + rows);
}

void State::agree(Slot slot, int64_t value) {
  const int64_t known = agreed(slot);
  if (known == value) return;
  TORCH_CHECK_VALUE(known == kNotAgreed, layout_->metric, ": ", spec(slot).message, " is ", value,
                    " here, but was ", known, " before; keep it the same, or call reset()");
  const c10::InferenceMode normal_tensors(false);
  replace(slot, at::full({}, value, at::kLong));
}

}  // namespace devmetrics
