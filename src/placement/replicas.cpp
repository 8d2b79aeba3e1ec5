#include "placement/replicas.h"

#include <c10/core/InferenceMode.h>

#include <algorithm>

#include "placement/copier.h"
#include "placement/devices.h"

namespace devmetrics {
namespace {

at::Tensor completed(at::Tensor tensor) {
  if (const auto stream = placement::current_stream(tensor.device())) stream->synchronize();
  return tensor;
}

}  // namespace

const at::Tensor& Kernel::tensor() const { return replicas_->home(); }

Kernel::Replicas::Replicas(const at::Tensor& tensor) {
  // An inference tensor could not be saved for a later backward pass.
  const c10::InferenceMode normal_tensors(false);
  home_ = completed(tensor.detach().clone());
  replicas_.push_back({home_, {}});
}

at::Tensor Kernel::Replicas::on(c10::Device device, at::ScalarType dtype,
                                placement::Counters& counters) {
  if (device.is_cpu() && home_.is_cpu() && dtype == home_.scalar_type()) {
    counters.count_skipped(1);
    return home_;
  }
  const std::scoped_lock lock(mutex_);
  Replica* replica = find(device, dtype);
  if (replica != nullptr) {
    counters.count_skipped(1);
  } else {
    replica = &make(device, dtype, counters);
  }
  const std::optional<c10::Stream> stream = placement::current_stream(device);
  if (stream && std::ranges::find(replica->readers, *stream) == replica->readers.end()) {
    placement::keep_alive_on(replica->tensor, *stream);
    replica->readers.push_back(*stream);
  }
  return replica->tensor;
}

Kernel::Replicas::Replica* Kernel::Replicas::find(c10::Device device, at::ScalarType dtype) {
  const auto found = std::ranges::find_if(replicas_, [&](const Replica& replica) {
    return replica.tensor.device() == device && replica.tensor.scalar_type() == dtype;
  });
  return found == replicas_.end() ? nullptr : &*found;
}

Kernel::Replicas::Replica& Kernel::Replicas::make(c10::Device device, at::ScalarType dtype,
                                                  placement::Counters& counters) {
  const c10::InferenceMode normal_tensors(false);
  const at::ScalarType own = home_.scalar_type();
  const auto add = [&](at::Tensor tensor) -> Replica& {
    return replicas_.emplace_back(Replica{std::move(tensor), {}});
  };
  const auto cross = [&](at::ScalarType as) -> Replica& {
    const detail::Target target{.device = device, .dtype = as};
    placement::Copier copier(counters, placement::Uploads::kComplete, /*alone=*/true);
    Replica& replica = add(copier.copy(home_, target));
    counters.count_reasons(home_, target);
    return replica;
  };
  if (own == at::kDouble && !placement::supports_float64(device)) return cross(dtype);
  // The kernel crosses in its own dtype, so that other dtypes never need a second crossing.
  Replica* original = find(device, own);
  if (original == nullptr) original = &cross(own);
  return dtype == own ? *original : add(completed(original->tensor.to(dtype)));
}

}  // namespace devmetrics
