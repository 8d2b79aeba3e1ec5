#include "placement/copier.h"

#include <ATen/ops/empty_like.h>
#include <c10/core/StreamGuard.h>

#include <algorithm>

#include "placement/devices.h"
#include "placement/observer.h"

namespace devmetrics::placement {
namespace {

// torch never gives pinned memory back, so larger uploads are not staged.
constexpr int64_t kStagingLimit = int64_t{1} << 20;

int64_t size_in_bytes(const at::Tensor& tensor) { return tensor.numel() * tensor.element_size(); }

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
  } else {
    result =
        convert(tensor, target, to.is_cpu() && is_plain_memory(tensor) && defer_download(from));
    if (stream && uploads_ == Uploads::kComplete) stream->synchronize();
  }
  counters_.count_copy(from, to, size_in_bytes(result));
  return result;
}

at::Tensor Copier::send(const at::Tensor& buffer, c10::Device device) {
  check_crossing(buffer.device(), device, size_in_bytes(buffer));
  const bool non_blocking = !device.is_cpu() || defer_download(buffer.device());
  at::Tensor result = buffer.to(device, buffer.scalar_type(), non_blocking);
  counters_.count_copy(buffer.device(), device, size_in_bytes(buffer));
  return result;
}

void Copier::wait() {
  for (const c10::Stream& stream : downloading_) stream.synchronize();
  downloading_.clear();
}

at::Tensor Copier::upload(const at::Tensor& tensor, const detail::Target& target,
                          c10::Stream stream) {
  const bool is_small = uploads_ == Uploads::kBySize && size_in_bytes(tensor) <= kStagingLimit;
  if ((is_small || uploads_ == Uploads::kStaged) && is_plain_memory(tensor)) {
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

bool Copier::defer_download(c10::Device from) {
  const std::optional<c10::Stream> stream = alone_ ? std::nullopt : current_stream(from);
  if (stream && std::ranges::find(downloading_, *stream) == downloading_.end()) {
    downloading_.push_back(*stream);
  }
  return stream.has_value();
}

}  // namespace devmetrics::placement
