#include <c10/core/Event.h>
#include <c10/core/StreamGuard.h>

#include <algorithm>
#include <deque>

#include "devmetrics/prefetch.h"
#include "placement/devices.h"
#include "placement/shared.h"
#include "placement/transfer.h"

namespace devmetrics::detail {
namespace {

// A batch's memory is reused only when the work on it has ended, so the host must not run further
// ahead of the device than this.
constexpr size_t kBatchesAhead = 2;

c10::Event event_on(c10::Stream stream) {
  c10::Event event(stream.device_type());
  event.record(stream);
  return event;
}

}  // namespace

struct Uploader::Queue {
  struct Upload {
    c10::Event done;
    std::vector<at::Tensor> tensors;
  };

  DeviceArbiter arbiter;
  c10::Device device;
  std::deque<Upload> uploads{};
  std::deque<c10::Event> deliveries{};  // each ends after the work on the batch before it
};

Uploader::Uploader(DeviceArbiter arbiter, c10::Device device)
    : queue_(std::make_unique<Queue>(Queue{std::move(arbiter), DeviceArbiter::resolve(device)})) {}

Uploader::~Uploader() = default;

c10::Device Uploader::device() const { return queue_->device; }

bool Uploader::start(std::span<at::Tensor> tensors) {
  const Target target{.device = device()};
  placement::Counters& counters = queue_->arbiter.shared_->counters;
  if (!placement::current_stream(device())) {
    placement::move_all(tensors, target, counters);
    return false;
  }
  for (auto& deliveries = queue_->deliveries; deliveries.size() >= kBatchesAhead;) {
    if (!deliveries.front().query()) deliveries.front().synchronize();
    deliveries.pop_front();
  }

  // Tensors on an accelerator are ordered with the current stream, and so stay with it.
  std::vector<at::Tensor> from_host(tensors.size());
  for (size_t i = 0; i < tensors.size(); ++i) {
    if (tensors[i].is_cpu()) std::swap(from_host[i], tensors[i]);
  }
  const bool is_all_new = std::ranges::none_of(tensors, &at::Tensor::defined);
  placement::move_all(tensors, target, counters);

  const c10::StreamGuard side(placement::upload_stream(device()));
  placement::move_all(from_host, target, counters, placement::Uploads::kStaged);
  for (size_t i = 0; i < tensors.size(); ++i) {
    if (from_host[i].defined()) tensors[i] = from_host[i];
  }
  queue_->uploads.push_back({event_on(side.current_stream()), std::move(from_host)});
  return is_all_new;
}

void Uploader::deliver() {
  const std::optional<c10::Stream> stream = placement::current_stream(device());
  if (!stream) return;
  const Queue::Upload& upload = queue_->uploads.front();
  upload.done.block(*stream);
  for (const at::Tensor& tensor : upload.tensors) placement::keep_alive_on(tensor, *stream);
  queue_->uploads.pop_front();
  queue_->deliveries.push_back(event_on(*stream));
}

}  // namespace devmetrics::detail
