#include "core/delta.h"

#include <c10/util/accumulate.h>

#include <algorithm>

#include "core/statistic.h"
#include "core/whole_state.h"
#include "ops/sum.h"
#include "placement/devices.h"

namespace devmetrics::detail {

StateKind Delta::kind_of(Slot slot) const { return statistic_->layout().specs[slot.index].kind; }

at::Tensor* Delta::dense_value(Slot slot) {
  for (auto each = values_.rbegin(); each != values_.rend(); ++each) {
    if (each->slot.index == slot.index && !each->cells.defined()) return &each->tensor;
  }
  return nullptr;
}

void Delta::shape(Slot slot, at::IntArrayRef sizes) {
  Shape& added = shapes_.emplace_back();
  added.slot = slot;
  added.sizes.assign(sizes.begin(), sizes.end());
}

void Delta::add(Slot slot, at::Tensor value) {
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
  shape(slot, value.sizes().slice(is_list ? 1 : 0));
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
  listed_cells_ += cells.numel();
  const bool is_sparse = !device_.is_cpu() || listed_cells_ < c10::multiply_integers(sizes);
  if (is_sparse && !ops::is_compensated(amounts)) {
    shape(slot, sizes);
    values_.push_back({slot, amounts.flatten(), cells.flatten()});
    return;
  }
  if (dense_value(slot) == nullptr) add(slot, amounts.new_zeros(sizes));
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
    if (specs[i].kind != StateKind::kAgreed) {
      add(slot, specs[i].kind == StateKind::kSum ? state.sum({i}) : state[{i}]);
    } else if (state.agreed({i}) != State::kNotAgreed) {
      agree(slot, state.agreed({i}));
    }
  }
}

void Delta::copy(const Delta& other) {
  TORCH_INTERNAL_ASSERT(!other.writer_);
  const Statistic* own = statistic_;
  *this = other;
  statistic_ = own;
}

void Delta::prepare(State& state) const {
  for (const auto& [slot, value] : agreed_) state.agree(slot, value);
  for (const auto& [slot, sizes] : shapes_) state.shaped(slot, sizes);
  for (const auto& [slot, rows] : rows_) state.extend(slot, rows);
}

void Delta::write(std::span<State* const> states) const {
  State& state = *states.front();
  if (writer_) writer_(states);
  for (const Value& each : values_) {
    const at::Tensor& own = state[each.slot];
    if (each.cells.defined()) {
      own.view(-1).scatter_add_(0, each.cells, each.tensor);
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
