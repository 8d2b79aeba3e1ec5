#include "placement/transfer.h"

#include <ATen/ops/empty_like.h>
#include <c10/core/StreamGuard.h>

#include <algorithm>
#include <unordered_map>
#include <vector>

#include "placement/devices.h"

namespace devmetrics::placement {
namespace {

// Up to this size an upload goes through pinned staging and waits for nothing. torch never gives
// pinned memory back, so larger ones wait for their own copy instead.
constexpr int64_t kStagingLimit = int64_t{1} << 20;

int64_t size_in_bytes(const at::Tensor& tensor) { return tensor.numel() * tensor.element_size(); }

// A graph would replay the copy from staging memory that has long been reused.
void refuse_capture(c10::Stream stream) {
  TORCH_CHECK(!is_capturing(stream), "a tensor has to be copied to ", stream.device(),
              ", which cannot be captured in a graph; put the inputs there, and run the same call "
              "once before the capture");
}

bool can_stage(const at::Tensor& tensor) {
  return size_in_bytes(tensor) <= kStagingLimit && tensor.layout() == at::kStrided &&
         !tensor.is_nested() && !tensor.is_quantized() &&
         !tensor.unsafeGetTensorImpl()->is_python_dispatch();
}

at::Tensor upload_staged(const at::Tensor& tensor, c10::Device device) {
  const at::Tensor staging = at::empty_like(tensor, tensor.options().pinned_memory(true));
  return staging.copy_(tensor).to(device, tensor.scalar_type(), /*non_blocking=*/true);
}

at::Tensor upload_and_wait(const at::Tensor& tensor, c10::Stream consumer) {
  // A blocking copy waits for all that its stream holds, so it gets a stream of its own.
  const c10::StreamGuard side(upload_stream(consumer.device()));
  at::Tensor copy = tensor.to(consumer.device(), tensor.scalar_type());
  keep_alive_on(copy, consumer);
  return copy;
}

at::Tensor upload(const at::Tensor& tensor, c10::Device device) {
  const std::optional<c10::Stream> stream = current_stream(device);
  if (!stream) return tensor.to(device, tensor.scalar_type());
  refuse_capture(*stream);
  return can_stage(tensor) ? upload_staged(tensor, device) : upload_and_wait(tensor, *stream);
}

/// Downloads in flight. Their results must not be read before `wait`.
class Downloads {
 public:
  at::Tensor start(const at::Tensor& tensor) {
    const std::optional<c10::Stream> stream = current_stream(tensor.device());
    if (stream && std::ranges::find(streams_, *stream) == streams_.end()) {
      streams_.push_back(*stream);
    }
    return tensor.to(at::kCPU, tensor.scalar_type(), /*non_blocking=*/stream.has_value());
  }

  void wait() const {
    for (const c10::Stream& stream : streams_) stream.synchronize();
  }

 private:
  std::vector<c10::Stream> streams_;
};

void move_strays(std::span<at::Tensor> tensors, c10::Device device, Counters& counters) {
  struct Moved {
    at::Tensor source;  // held, so that its address is not reused while it is a key
    at::Tensor copy;
  };
  std::unordered_map<const c10::TensorImpl*, Moved> moved;
  Downloads downloads;
  for (at::Tensor& tensor : tensors) {
    if (!tensor.defined() || tensor.device() == device) continue;
    auto& [source, copy] = moved[tensor.unsafeGetTensorImpl()];
    if (source.defined()) {
      counters.count_skipped(1);
    } else {
      source = tensor;
      if (device.is_cpu()) {
        copy = tensors.size() == 1 ? source.to(at::kCPU, source.scalar_type())
                                   : downloads.start(source);
      } else {
        copy = source.is_cpu() ? upload(source, device) : source.to(device, source.scalar_type());
      }
      counters.count_copy(source.device(), device, size_in_bytes(source));
    }
    tensor = copy;
  }
  downloads.wait();
}

}  // namespace

void move_all(std::span<at::Tensor> tensors, c10::Device device, Counters& counters) {
  const int64_t in_place = std::ranges::count_if(tensors, [&](const at::Tensor& tensor) {
    return tensor.defined() && tensor.device() == device;
  });
  if (in_place < std::ssize(tensors)) move_strays(tensors, device, counters);
  counters.count_skipped(in_place);
}

at::Tensor copy_complete(const at::Tensor& tensor, c10::Device device, Counters& counters) {
  const std::optional<c10::Stream> stream = current_stream(device);
  if (stream) refuse_capture(*stream);
  at::Tensor copy;
  if (stream && tensor.is_cpu()) {
    copy = upload_and_wait(tensor, *stream);
  } else {
    copy = tensor.to(device, tensor.scalar_type());
    if (stream) stream->synchronize();
  }
  counters.count_copy(tensor.device(), device, size_in_bytes(tensor));
  return copy;
}

}  // namespace devmetrics::placement
