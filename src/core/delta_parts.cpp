// The methods of Delta that only a partition needs.
#include <ATen/ops/full.h>

#include <map>

#include "core/delta.h"
#include "core/statistic.h"
#include "ops/memory.h"

namespace devmetrics::detail {

at::DimVector Delta::with_axes(at::IntArrayRef sizes) const {
  auto numbers = static_cast<double>(partition()->count());
  for (const int64_t size : sizes) numbers *= static_cast<double>(size);
  ops::check_state_fits(owner_->name(), numbers, kTooManyParts);
  at::DimVector whole = partition()->axes;
  whole.append(sizes.begin(), sizes.end());
  return whole;
}

double Delta::state_size() const {
  std::map<size_t, double> sizes;
  for (const Shape& each : shapes_)
    sizes[each.slot.index] = static_cast<double>(c10::multiply_integers(each.sizes));
  double total = 0;
  for (const auto& [slot, size] : sizes) total += size;
  return total;
}

void Delta::count_in_parts(Slot slot, int64_t amount) {
  const at::Tensor& parts = partition()->of_samples;
  const int64_t each = amount / partition()->samples();
  const at::Tensor listed = partition()->listed();
  add_each(slot, listed.defined() ? listed.mul(each) : parts.new_full(parts.sizes(), each));
}

void Delta::add_for_each_part(Slot slot, const at::Tensor& values) {
  const at::IntArrayRef sizes = values.sizes().slice(1);
  put(absolute(slot), partition() != nullptr ? values.view(with_axes(sizes)) : values.view(sizes));
}

void Delta::put_tags(Slot list, const at::Tensor& parts, const at::Tensor& kept) {
  const std::vector<Slot>& tags = owner_->layout().tags.at(list.index);
  at::Tensor rest = parts;
  for (size_t axis = tags.size() - 1; axis > 0; --axis) {
    put(tags[axis], rest.remainder(partition()->axes[axis]));
    rest = rest.floor_divide(partition()->axes[axis]);
  }
  if (partition()->keys.defined()) rest = partition()->keys.index_select(0, rest);
  put(tags.front(), kept.defined() ? rest.where(kept, -1) : rest);
}

void Delta::add_to_part(int64_t part, const State& state) {
  const std::vector<StateSpec>& specs = WholeState::layout(state).specs;
  for (size_t i = 0; i < specs.size(); ++i) {
    if (!state[{i}].defined()) continue;
    const StateKind kind = specs[i].kind;
    const Slot slot = absolute({i});
    const at::Tensor value = kind == StateKind::kSum ? state.sum({i}) : state[{i}];
    if (kind == StateKind::kAgreed) {
      if (state.agreed({i}) != State::kNotAgreed) agree({i}, state.agreed({i}));
    } else if (gets_axis(kind)) {
      shape({i}, value.sizes());
      values_.push_back({.slot = slot, .tensor = value, .part = part});
    } else {
      put(slot, value);
      if (kind == StateKind::kList)
        put_tags(slot, at::full({value.size(0)}, part, at::device(device_).dtype(at::kLong)), {});
    }
  }
}

void Delta::write_in_parts(const Value& value, const State& state) const {
  const at::Tensor& own = state[value.slot];
  const at::IntArrayRef shape = *WholeState::shape_of(state, value.slot);
  const int64_t first_axis = own.dim() - std::ssize(shape);  // a compensated sum has one in front
  const StateKind kind = kind_of(value.slot);
  if (value.part >= 0) {
    const int64_t axes = std::ssize(shape) - value.tensor.dim();
    const int64_t inner = c10::multiply_integers(shape.slice(1, axes - 1));
    int64_t outer = value.part / inner;
    if (places_.defined()) outer = places_.const_data_ptr<int64_t>()[outer];
    const at::Tensor parts = own.flatten(first_axis, first_axis + axes - 1);
    merge_values(kind, parts.select(first_axis, (outer * inner) + (value.part % inner)),
                 value.tensor);
  } else if (value.cells.defined()) {
    const int64_t width = c10::multiply_integers(shape.slice(1));
    const at::Tensor places = places_nearby_.index_select(0, value.cells.floor_divide(width));
    own.view(-1).scatter_add_(0, value.cells.remainder(width).add_(places, width), value.tensor);
  } else {
    const at::Tensor rows = own.index_select(first_axis, places_nearby_);
    merge_values(kind, rows, value.tensor);
    own.index_copy_(first_axis, places_nearby_, rows);
  }
}

}  // namespace devmetrics::detail
