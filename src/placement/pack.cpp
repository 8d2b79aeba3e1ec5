#include "placement/pack.h"

#include <ATen/ops/_foreach_copy.h>
#include <ATen/ops/empty_strided.h>
#include <c10/util/strides.h>

#include <map>

#include "placement/devices.h"

namespace devmetrics::placement {
namespace {

// Beyond this a copy's own time outweighs the cost of starting it.
constexpr int64_t kLargestMember = int64_t{64} << 10;
constexpr int64_t kLargestPack = int64_t{16} << 20;
constexpr size_t kFewestMembers = 4;  // packing and unpacking cost a launch or two themselves
constexpr int64_t kAlignment = 16;    // the largest element

/// On a GPU, a list of one pair of dtypes takes one kernel for many tensors.
void copy_each(const std::vector<at::Tensor>& to, const std::vector<at::Tensor>& from) {
  std::map<std::pair<at::ScalarType, at::ScalarType>, std::array<std::vector<at::Tensor>, 2>> lists;
  for (size_t i = 0; i < to.size(); ++i) {
    auto& [targets, sources] = lists[{to[i].scalar_type(), from[i].scalar_type()}];
    targets.push_back(to[i]);
    sources.push_back(from[i]);
  }
  for (const auto& [dtypes, list] : lists) at::_foreach_copy_(list[0], list[1]);
}

bool has_memory(c10::Device device) { return device.is_cpu() || current_stream(device); }

}  // namespace

bool Pack::suits(const at::Tensor& tensor, const detail::Target& target) {
  return target.moves(tensor) && !tensor.requires_grad() && is_plain_memory(tensor) &&
         tensor.numel() > 0 && tensor.numel() * tensor.element_size() <= kLargestMember &&
         has_memory(tensor.device()) && has_memory(target.device_for(tensor));
}

bool Pack::has_room_for(const at::Tensor& tensor) const {
  return tensor.device() == source_ && bytes_ < kLargestPack;
}

void Pack::add(at::Tensor* slot, const detail::Target& target) {
  const bool keeps_strides = slot->is_non_overlapping_and_dense() && !target.reorders(*slot);
  const at::DimVector row_major = c10::contiguous_strides(slot->sizes());
  const at::ScalarType dtype = target.dtype_for(*slot);
  members_.push_back(
      {slot, dtype, (keeps_strides ? slot->strides() : at::IntArrayRef(row_major)).vec(), bytes_});
  const int64_t bytes = slot->numel() * static_cast<int64_t>(c10::elementSize(dtype));
  bytes_ += (bytes + kAlignment - 1) / kAlignment * kAlignment;
}

void Pack::send(Copier& copier, const detail::Target& target) {
  if (members_.size() < kFewestMembers) {
    for (const Member& member : members_) *member.slot = copier.copy(*member.slot, target);
    return;
  }
  const at::Tensor buffer = copier.buffer(bytes_, source_);
  std::vector<at::Tensor> sources;
  sources.reserve(members_.size());
  for (const Member& member : members_) sources.push_back(*member.slot);
  copy_each(views_of(buffer), sources);
  arrived_ = copier.send(buffer, target.device_for(buffer));
}

void Pack::unpack() {
  if (!arrived_.defined()) return;
  const std::vector<at::Tensor> views = views_of(arrived_);
  std::vector<at::Tensor> results;
  results.reserve(views.size());
  for (const at::Tensor& view : views) {
    results.push_back(at::empty_strided(view.sizes(), view.strides(), view.options()));
  }
  copy_each(results, views);
  for (size_t i = 0; i < results.size(); ++i) *members_[i].slot = std::move(results[i]);
}

std::vector<at::Tensor> Pack::views_of(const at::Tensor& buffer) const {
  std::map<at::ScalarType, at::Tensor> typed;
  std::vector<at::Tensor> views;
  views.reserve(members_.size());
  for (const Member& member : members_) {
    at::Tensor& whole = typed[member.dtype];
    if (!whole.defined()) whole = buffer.view(member.dtype);
    views.push_back(whole.as_strided(member.slot->sizes(), member.strides,
                                     member.offset / whole.element_size()));
  }
  return views;
}

}  // namespace devmetrics::placement
