#include "core/part_reader.h"

#include <ATen/ops/arange.h>
#include <ATen/ops/searchsorted.h>
#include <ATen/ops/tensor.h>
#include <ATen/ops/zeros.h>

#include "ops/moments.h"

namespace devmetrics::detail {
namespace {

at::Tensor merged_parts(StateKind kind, const at::Tensor& parts) {
  if (kind == StateKind::kMoments) return ops::merged_moments(parts);
  if (kind == StateKind::kMinimum) return parts.amin(0);
  return kind == StateKind::kMaximum ? parts.amax(0) : parts.sum(0);
}

}  // namespace

PartReader::PartReader(const State& state, std::shared_ptr<const Layout> base, Slot first,
                       int64_t parts)
    : state_(state), base_(std::move(base)), first_(first), parts_(parts) {
  for (size_t i = 0; i < base_->specs.size(); ++i) {
    if (WholeState::layout(state).tags.contains(first.index + i) && whole(i).defined())
      lists_.push_back(rows_of(i));
  }
}

PartReader::Rows PartReader::rows_of(size_t list) const {
  const Layout& layout = WholeState::layout(state_);
  const std::vector<Slot>& tags = layout.tags.at(first_.index + list);
  Rows rows{{{list}}, state_[tags.front()].to(at::kLong), {}, {}};
  for (const Slot inner : std::span(tags).subspan(1))
    rows.slots.push_back({inner.index - first_.index});
  const at::Tensor in_none = rows.parts.lt(0);
  if (layout.labels) {
    const auto [keys, places] = WholeState::labels(state_).keys().sort();
    rows.parts = places.take(at::searchsorted(keys, rows.parts));
  }
  rows.parts = rows.parts.masked_fill(in_none, parts_);
  const auto [sorted, order] = rows.parts.sort(/*stable=*/true, 0, /*descending=*/false);
  rows.order = order;
  rows.starts = at::searchsorted(sorted, at::arange(parts_ + 1));
  return rows;
}

State PartReader::of(std::span<const int64_t> parts) const {
  State own = WholeState::make(base_, at::kCPU);
  const bool is_one = parts.size() == 1;
  const at::Tensor chosen = at::tensor(at::IntArrayRef(parts.data(), parts.size()), at::kLong);
  for (size_t i = 0; i < base_->specs.size(); ++i) {
    const StateKind kind = base_->specs[i].kind;
    if (!holds_data(kind)) {
      WholeState::add_slot(own, {i}, state_, {first_.index + i});
    } else if (gets_axis(kind) && whole(i).defined()) {
      const at::Tensor value =
          is_one ? whole(i)[parts.front()] : merged_parts(kind, whole(i).index_select(0, chosen));
      own.shaped({i}, value.sizes()).copy_(value);
    }
  }
  for (const Rows& rows : lists_) {
    const auto* start = rows.starts.const_data_ptr<int64_t>() + parts.front();
    const at::Tensor indices = is_one ? rows.order.slice(0, start[0], start[1])
                                      : at::zeros({parts_ + 1}, at::kBool)
                                            .index_fill_(0, chosen, true)
                                            .take(rows.parts)
                                            .nonzero()
                                            .flatten();
    for (const Slot slot : rows.slots) own.add(slot, whole(slot.index).index_select(0, indices));
  }
  WholeState::keep(own);
  return own;
}

}  // namespace devmetrics::detail
