#include "placement/copier.h"

#include <ATen/ops/empty.h>
#include <ATen/ops/empty_like.h>
#include <c10/core/StreamGuard.h>

#include <algorithm>
#include <bit>

#include "placement/devices.h"
#include "placement/observer.h"

namespace devmetrics::placement {
namespace {

constexpr int64_t kLargestStagedUpload = int64_t{1} << 20;

// torch keeps its blocks by size, in powers of two. A move can fill each of the six sizes from
// kSmallestCharge up with kMostPinned, and all the smaller ones together with that again: 28 MiB.
constexpr int64_t kMostPinned = int64_t{4} << 20;
constexpr int64_t kSmallestCharge = int64_t{128} << 10;

int64_t size_in_bytes(const at::Tensor& tensor) { return tensor.numel() * tensor.element_size(); }

int64_t size_once_cast(const at::Tensor& tensor, const detail::Target& target) {
  return tensor.numel() * static_cast<int64_t>(c10::elementSize(target.dtype_for(tensor)));
}

bool is_among(const std::vector<at::Tensor>& tensors, const at::Tensor& tensor) {
  return std::ranges::any_of(tensors, [&](const at::Tensor& each) { return each.is_same(tensor); });
}

std::optional<at::MemoryFormat> format_for(const at::Tensor& tensor, const detail::Target& target) {
  return target.reorders(tensor) ? std::optional(at::MemoryFormat::Contiguous) : std::nullopt;
}

// Without copy=true, torch leaves a transposed or sliced tensor as it is when asked for Contiguous.
at::Tensor convert(const at::Tensor& tensor, const detail::Target& target, bool non_blocking) {
  return tensor.to(target.device_for(tensor), target.dtype_for(tensor), non_blocking,
                   /*copy=*/true, format_for(tensor, target));
}

void check_crossing(c10::Device from, c10::Device to, int64_t bytes) {
  if (from == to) return;
  check_guard(from, to, bytes);
  // A graph would replay the copy from staging memory that has long been reused.
  const std::optional<c10::Stream> stream = from.is_cpu() ? current_stream(to) : std::nullopt;
  TORCH_CHECK(!stream || !is_capturing(*stream), "a tensor has to be copied to ", to,
              ", which cannot be captured in a graph; put the inputs there, and run the same call "
              "once before the capture");
}

}  // namespace

at::Tensor Copier::copy(const at::Tensor& tensor, const detail::Target& target) {
  const c10::Device from = tensor.device();
  const c10::Device to = target.device_for(tensor);
  check_crossing(from, to, size_in_bytes(tensor));
  const std::optional<c10::Stream> stream = current_stream(to);
  at::Tensor result;
  if (from.is_cpu() && stream) {
    result = upload(tensor, target, *stream);
  } else if (to.is_cpu()) {
    result = download(tensor, target);
  } else {
    result = convert(tensor, target, /*non_blocking=*/false);
    if (stream && uploads_ == Uploads::kComplete) stream->synchronize();
  }
  counters_.count_copy(from, to, size_in_bytes(result));
  return result;
}

at::Tensor Copier::buffer(int64_t bytes, c10::Device device) {
  const bool is_pinned = device.is_cpu() && (uploads_ == Uploads::kStaged || reserve_pinned(bytes));
  at::Tensor result =
      at::empty({bytes}, at::device(device).dtype(at::kByte).pinned_memory(is_pinned));
  if (is_pinned) staged_.push_back(result);
  return result;
}

at::Tensor Copier::send(const at::Tensor& buffer, c10::Device device) {
  if (!is_among(staged_, buffer)) return copy(buffer, {.device = device});
  check_crossing(buffer.device(), device, size_in_bytes(buffer));
  at::Tensor result = buffer.to(device, buffer.scalar_type(), /*non_blocking=*/true);
  counters_.count_copy(buffer.device(), device, size_in_bytes(buffer));
  return result;
}

void Copier::wait() {
  for (const c10::Stream& stream : downloading_) stream.synchronize();
  downloading_.clear();
}

at::Tensor Copier::upload(const at::Tensor& tensor, const detail::Target& target,
                          c10::Stream stream) {
  const bool is_small =
      uploads_ == Uploads::kBySize && size_in_bytes(tensor) <= kLargestStagedUpload;
  if (is_plain_memory(tensor) && (uploads_ == Uploads::kStaged ||
                                  (is_small && reserve_pinned(size_once_cast(tensor, target))))) {
    const at::TensorOptions pinned = at::dtype(target.dtype_for(tensor)).pinned_memory(true);
    const at::Tensor staging = at::empty_like(tensor, pinned, format_for(tensor, target));
    return staging.copy_(tensor).to(stream.device(), staging.scalar_type(), /*non_blocking=*/true);
  }
  // A blocking copy waits for all that its stream holds, so it gets a stream of its own.
  const c10::StreamGuard side(upload_stream(stream.device()));
  at::Tensor result = convert(tensor, target, /*non_blocking=*/false);
  keep_alive_on(result, stream);
  return result;
}

at::Tensor Copier::download(const at::Tensor& tensor, const detail::Target& target) {
  const std::optional<c10::Stream> stream =
      alone_ || !is_plain_memory(tensor) || tensor.numel() == 0 ? std::nullopt
                                                                : current_stream(tensor.device());
  const bool is_deferred = stream && reserve_pinned(size_once_cast(tensor, target));
  at::Tensor result = convert(tensor, target, /*non_blocking=*/is_deferred);
  // A blocking copy has also waited for the stream's earlier ones.
  if (stream) std::erase(downloading_, *stream);
  if (!is_deferred) return result;
  downloading_.push_back(*stream);
  return staged_.emplace_back(std::move(result));
}

at::Tensor Copier::unpinned(at::Tensor result) const {
  return is_among(staged_, result) ? result.clone() : std::move(result);
}

bool Copier::reserve_pinned(int64_t bytes) {
  const auto block =
      static_cast<int64_t>(std::bit_ceil<uint64_t>(std::max(bytes, kSmallestCharge)));
  if (pinned_bytes_ + block > kMostPinned) return false;
  pinned_bytes_ += block;
  return true;
}

}  // namespace devmetrics::placement
