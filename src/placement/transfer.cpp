#include "placement/transfer.h"

#include <ATen/record_function.h>

#include <algorithm>
#include <map>
#include <vector>

#include "placement/borrowed.h"
#include "placement/devices.h"
#include "placement/pack.h"

namespace devmetrics::placement {
namespace {

/// Equal for tensors that one copy can serve: the same tensor, or gapless views of the same
/// elements, as a state_dict has of tied weights.
using Identity = std::tuple<const void*, int64_t, at::ScalarType, bool>;

Identity identity_of(const at::Tensor& tensor, const detail::Target& target) {
  if (!tensor.requires_grad() && is_plain_memory(tensor) && tensor.numel() > 0 &&
      tensor.is_non_overlapping_and_dense() && !target.reorders(tensor)) {
    return {tensor.const_data_ptr(), tensor.numel(), tensor.scalar_type(), tensor.is_cpu()};
  }
  return {tensor.unsafeGetTensorImpl(), -1, tensor.scalar_type(), false};
}

void copy_all(std::vector<at::Tensor>& tensors, const detail::Target& target, Copier& copier) {
  std::vector<Pack> packs;
  std::vector<at::Tensor*> singles;
  for (at::Tensor& tensor : tensors) {
    if (!Pack::suits(tensor, target)) {
      singles.push_back(&tensor);
      continue;
    }
    const auto open =
        std::ranges::find_if(packs, [&](const Pack& pack) { return pack.has_room_for(tensor); });
    (open != packs.end() ? *open : packs.emplace_back(tensor.device())).add(&tensor, target);
  }
  // The smallest go first: they get the pinned memory, and a large download waits for them too.
  for (Pack& pack : packs) pack.send(copier, target);
  std::ranges::sort(singles, {}, [](at::Tensor* each) { return std::pair(each->numel(), each); });
  for (at::Tensor* each : singles) *each = copier.copy(*each, target);
  copier.wait();
  for (Pack& pack : packs) pack.unpack();
  for (at::Tensor& tensor : tensors) tensor = copier.unpinned(std::move(tensor));
}

void move_strays(std::span<at::Tensor> tensors, const detail::Target& target, Counters& counters,
                 Uploads uploads) {
  RECORD_FUNCTION("devmetrics::move", c10::ArrayRef<const c10::IValue>());
  std::map<Identity, size_t> known;
  std::vector<at::Tensor> originals;
  std::vector<std::pair<at::Tensor*, size_t>> strays;  // each with the index of its original
  for (at::Tensor& tensor : tensors) {
    if (!tensor.defined() || !target.copies(tensor)) continue;
    const auto [entry, is_new] = known.try_emplace(identity_of(tensor, target), originals.size());
    if (is_new) originals.push_back(tensor);
    strays.emplace_back(&tensor, entry->second);
  }

  std::vector<at::Tensor> copies = originals;
  Copier copier(counters, uploads, /*alone=*/copies.size() == 1);
  copy_all(copies, target, copier);
  for (const at::Tensor& original : originals) counters.count_reasons(original, target);
  counters.count_skipped(std::ssize(strays) - std::ssize(originals));

  for (const auto& [tensor, index] : strays) {
    *tensor = tensor->is_same(originals[index])
                  ? copies[index]
                  : copies[index].as_strided(tensor->sizes(), tensor->strides());
  }
  release_finished_owners();
}

}  // namespace

void move_all(std::span<at::Tensor> tensors, const detail::Target& target, Counters& counters,
              Uploads uploads) {
  int64_t in_place = 0;
  bool any_stray = false;
  for (const at::Tensor& tensor : tensors) {
    if (!tensor.defined()) continue;
    if (!tensor.is_cpu()) note_use_if_borrowed(tensor);
    if (target.copies(tensor)) {
      any_stray = true;
    } else {
      ++in_place;
    }
  }
  if (any_stray) move_strays(tensors, target, counters, uploads);
  counters.count_skipped(in_place);
}

}  // namespace devmetrics::placement
