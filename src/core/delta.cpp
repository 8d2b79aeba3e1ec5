#include "core/delta.h"

#include <ATen/ops/arange.h>
#include <c10/util/accumulate.h>

#include <algorithm>

#include "core/statistic.h"
#include "core/whole_state.h"
#include "ops/moments.h"
#include "ops/sum.h"
#include "placement/devices.h"

namespace devmetrics::detail {

StateKind Delta::kind_of(Slot slot) const { return owner_->layout().specs[slot.index].kind; }

at::Tensor* Delta::dense_value(Slot slot) {
  for (auto each = values_.rbegin(); each != values_.rend(); ++each) {
    if (each->slot.index == slot.index && !each->cells.defined() && each->part < 0)
      return &each->tensor;
  }
  return nullptr;
}

void Delta::shape(Slot slot, at::IntArrayRef sizes) {
  const bool has_axes = partition() != nullptr && gets_axis(kind_of(absolute(slot)));
  has_axes ? put_shape(absolute(slot), with_axes(sizes)) : put_shape(absolute(slot), sizes);
}

void Delta::put_shape(Slot slot, at::IntArrayRef sizes) {
  Shape& added = shapes_.emplace_back();
  added.slot = slot;
  added.sizes.assign(sizes.begin(), sizes.end());
}

void Delta::add(Slot slot, at::Tensor value) {
  const StateKind kind = kind_of(absolute(slot));
  if (kind == StateKind::kList) return append(slot, std::move(value));
  TORCH_INTERNAL_ASSERT(partition() == nullptr || !holds_data(kind));
  put(absolute(slot), std::move(value));
}

void Delta::append(Slot slot, at::Tensor rows, const at::Tensor& kept) {
  const int64_t length = rows.size(0);
  put(absolute(slot), std::move(rows));
  if (partition() == nullptr) return;
  at::Tensor stays = partition()->listed();
  if (kept.defined()) stays = stays.defined() ? stays.bitwise_and(kept) : kept;
  if (stays.defined()) stays = stays.unsqueeze(1).expand({-1, length / stays.size(0)}).flatten();
  put_tags(absolute(slot), partition()->of_rows(length), stays);
}

void Delta::add_each(Slot slot, const at::Tensor& rows) {
  const StateKind kind = kind_of(absolute(slot));
  const auto reduced = [&](const at::Tensor& all, int64_t dim) {
    if (kind == StateKind::kMinimum) return all.amin(dim);
    if (kind == StateKind::kMaximum) return all.amax(dim);
    return all.sum(dim, /*keepdim=*/false,
                   kind == StateKind::kSum ? ops::widest_float(device_) : at::kLong);
  };
  if (partition() == nullptr)
    return put(absolute(slot), kind == StateKind::kSum ? ops::sum_of_rows(rows) : reduced(rows, 0));

  const int64_t samples = partition()->samples();
  const at::IntArrayRef sizes = rows.sizes().slice(1);
  const at::Tensor each =
      rows.size(0) > samples
          ? reduced(rows.unflatten(0, {samples, -1}), 1)
          : rows.to(kind == StateKind::kCount ? at::kLong : ops::widest_float(device_));
  const int64_t width = c10::multiply_integers(sizes);
  at::Tensor cells = partition()->of_rows(samples);
  if (width > 1) cells = at::arange(width, cells.options()).add(cells.unsqueeze(1), width);
  const at::DimVector whole = with_axes(sizes);
  if (kind == StateKind::kCount || kind == StateKind::kSum)
    return put_cells(absolute(slot), whole, cells, each);
  at::Tensor extremes = each.new_full(whole, blank_value(kind));
  extremes.view(-1).scatter_reduce_(0, cells.flatten(), each.flatten(),
                                    kind == StateKind::kMinimum ? "amin" : "amax");
  put(absolute(slot), std::move(extremes));
}

void Delta::add_moments(Slot slot, const at::Tensor& rows, const at::Tensor& weights) {
  if (partition() == nullptr) return put(absolute(slot), ops::weighted_moments(rows, weights));
  at::DimVector sizes(rows.sizes());
  sizes.back() = sizes[sizes.size() - 2] = rows.size(-1) + 1;
  shape(slot, sizes);
  add_for_each_part(slot, ops::moments_of_parts(rows, weights, partition()->of_rows(rows.size(-2)),
                                                partition()->count()));
}

void Delta::put(Slot slot, at::Tensor value) {
  const StateKind kind = kind_of(slot);
  const bool is_list = kind == StateKind::kList;
  // The pieces of a large batch must not each keep a tensor of the state's size.
  at::Tensor* earlier = kind == StateKind::kCount || kind == StateKind::kSum
                            ? (device_.is_cpu() ? dense_value(slot) : nullptr)
                            : nullptr;
  if (earlier != nullptr && earlier->sizes() == value.sizes()) {
    *earlier = earlier->add(value);
    return;
  }
  put_shape(slot, value.sizes().slice(is_list ? 1 : 0));
  const int64_t first_row = is_list ? extend(slot, value.size(0)) : 0;
  values_.push_back({slot, std::move(value), {}, first_row});
}

void Delta::screen_all(std::span<Delta> deltas, Slot slot, const at::Tensor& bad) {
  const at::Tensor any = bad.dim() == 0 ? bad : bad.any();
  if (!any.is_cpu()) {
    for (Delta& delta : deltas) delta.add(slot, any);
  } else if (any.item<bool>()) {
    deltas.front().statistic().fail(slot);
  }
}

void Delta::scatter(Slot slot, at::IntArrayRef sizes, const at::Tensor& cells,
                    const at::Tensor& amounts) {
  if (partition() == nullptr) return put_cells(absolute(slot), sizes, cells, amounts);
  put_cells(absolute(slot), with_axes(sizes),
            cells.flatten().add(partition()->of_rows(cells.numel()), c10::multiply_integers(sizes)),
            amounts);
}

void Delta::put_cells(Slot slot, at::IntArrayRef sizes, const at::Tensor& cells,
                      const at::Tensor& amounts) {
  listed_cells_ += cells.numel();
  const bool is_sparse = !device_.is_cpu() || listed_cells_ < c10::multiply_integers(sizes);
  if (is_sparse && !ops::is_compensated(amounts)) {
    put_shape(slot, sizes);
    values_.push_back({slot, amounts.flatten(), cells.flatten()});
    return;
  }
  if (dense_value(slot) == nullptr) put(slot, amounts.new_zeros(sizes));
  dense_value(slot)->view(-1).scatter_add_(0, cells.flatten(), amounts.flatten());
}

int64_t Delta::extend(Slot slot, int64_t rows) {
  for (Number& list : rows_) {
    if (list.slot.index == slot.index) return std::exchange(list.value, list.value + rows);
  }
  rows_.push_back({slot, rows});
  return 0;
}

void Delta::add_all(const State& state, Slot first) {
  const std::vector<StateSpec>& specs = WholeState::layout(state).specs;
  for (size_t i = 0; i < specs.size(); ++i) {
    const Slot slot{first.index + i};
    if (!state[{i}].defined()) continue;
    if (specs[i].kind == StateKind::kLabels) {
      set_labels(WholeState::labels(state));
    } else if (specs[i].kind != StateKind::kAgreed) {
      add(slot, specs[i].kind == StateKind::kSum ? state.sum({i}) : state[{i}]);
    } else if (state.agreed({i}) != State::kNotAgreed) {
      agree(slot, state.agreed({i}));
    }
  }
}

void Delta::copy(const Delta& other) {
  TORCH_INTERNAL_ASSERT(!other.writer_);
  const auto own = std::pair(owner_, scope_);
  *this = other;
  std::tie(owner_, scope_) = own;
}

void Delta::prepare(State& state) const {
  for (const auto& [slot, value] : agreed_) state.agree(slot, value);
  if (labels_.size() > 0) {
    WholeState::add_labels(state, labels_, owner_->arbiter());
    if (const LabelTable all = WholeState::labels(state); all.size() > labels_.size()) {
      places_ = all.places_of(labels_);
      places_nearby_ = owner_->arbiter().to(places_, device_);
    }
  }
  for (const auto& [slot, sizes] : shapes_) {
    if (!places_.defined() || !follows_labels(owner_->layout(), slot)) {
      state.shaped(slot, sizes);
      continue;
    }
    at::DimVector whole = sizes;
    whole.front() = WholeState::labels(state).size();
    state.shaped(slot, whole);
  }
  if (rows_.empty() || WholeState::sets_rows_aside(state)) return;
  for (const auto& [slot, rows] : rows_) state.extend(slot, rows);
}

void Delta::write(std::span<State* const> states) const {
  State& state = *states.front();
  if (writer_) writer_(states);
  for (const Value& each : values_) {
    const at::Tensor& own = state[each.slot];
    if (each.part >= 0 || (places_.defined() && follows_labels(owner_->layout(), each.slot))) {
      write_in_parts(each, state);
    } else if (each.cells.defined()) {
      own.view(-1).scatter_add_(0, each.cells, each.tensor);
    } else if (kind_of(each.slot) == StateKind::kList && WholeState::sets_rows_aside(state)) {
      WholeState::set_aside(state, each.slot, each.tensor);
    } else if (kind_of(each.slot) == StateKind::kList) {
      const auto list = std::ranges::find(rows_, each.slot.index,
                                          [](const Number& rows) { return rows.slot.index; });
      own.narrow(0, own.size(0) - list->value + each.first_row, each.tensor.size(0))
          .copy_(each.tensor);
    } else {
      state.add(each.slot, each.tensor);
    }
  }
  for (const auto& [slot, amount] : counts_) {
    const at::Tensor& count = state[slot];
    if (count.is_cpu() && placement::is_plain_memory(count)) {
      *count.mutable_data_ptr<int64_t>() += amount;
    } else {
      count.add_(amount);
    }
  }
}

}  // namespace devmetrics::detail
