#include "placement/devices.h"

#include <ATen/ops/empty.h>
#include <c10/core/Event.h>
#include <c10/core/impl/VirtualGuardImpl.h>

#include <dlfcn.h>

#include <unordered_map>

#include "devmetrics/arbiter.h"
#include "devmetrics/stream_handle.h"
#include "kernels/cuda/runtime.h"

#include "placement/mutex.h"

namespace devmetrics {
namespace placement {
namespace {

struct Abilities {
  bool float64 = false;
  std::optional<c10::Stream> upload_stream;
};

// torch has no query for either that every back end answers, so each is tried.
Abilities probe(c10::Device device) {
  Abilities abilities;
  try {
    abilities.float64 = at::empty({1}, at::device(device).dtype(at::kDouble)).defined();
  } catch (const c10::OutOfMemoryError&) {
    throw;
  } catch (const c10::Error&) {
    abilities.float64 = false;
  }
  if (!device.is_cuda() && !device.is_xpu() && !device.is_privateuseone()) return abilities;
  try {
    // The high-priority pool, because users' side streams come from the other.
    abilities.upload_stream = c10::impl::VirtualGuardImpl(device.type())
                                  .getStreamFromGlobalPool(device, /*isHighPriority=*/true);
  } catch (const c10::Error&) {
    abilities.upload_stream.reset();
  }
  return abilities;
}

const Abilities& abilities_of(c10::Device device) {
  static Mutex mutex;
  static std::unordered_map<c10::Device, Abilities> known;
  {
    const std::scoped_lock lock(mutex);
    if (const auto found = known.find(device); found != known.end()) return found->second;
  }
  // Not under the lock: an op may need the GIL, whose holder may be waiting here.
  const Abilities probed = probe(device);
  const std::scoped_lock lock(mutex);
  return known.try_emplace(device, probed).first->second;
}

/// Of a stream that is current.
void* handle_of(auto stream) {
  if constexpr (requires { stream.native_handle(); }) {
    return stream.native_handle();
  } else {  // an older torch tells it only for CUDA, from a library that a CPU build lacks
    static auto* const ask = reinterpret_cast<int32_t (*)(int32_t, void**)>(
        dlsym(RTLD_DEFAULT, "aoti_torch_get_current_cuda_stream"));
    void* handle = nullptr;
    TORCH_CHECK(
        !stream.device().is_cuda() || (ask != nullptr && ask(stream.device_index(), &handle) == 0),
        "torch does not tell the current stream of ", stream.device());
    return handle;
  }
}

}  // namespace

bool is_plain_memory(const at::Tensor& tensor) {
  using c10::DispatchKey;
  static constexpr c10::DispatchKeySet kIndirect(
      {DispatchKey::Negative, DispatchKey::Conjugate, DispatchKey::ZeroTensor, DispatchKey::Python,
       DispatchKey::Functionalize, DispatchKey::FuncTorchBatched, DispatchKey::FuncTorchGradWrapper,
       DispatchKey::NestedTensor, DispatchKey::Quantized});
  return tensor.has_storage() && !tensor.key_set().has_any(kIndirect) && !tensor.is_meta() &&
         !tensor.is_xla() && !tensor.is_lazy();
}

std::optional<c10::Stream> current_stream(c10::Device device) {
  if (device.is_cpu()) return std::nullopt;
  if (!device.is_cuda() && !abilities_of(device).upload_stream) return std::nullopt;
  return c10::impl::VirtualGuardImpl(device.type()).getStream(device);
}

c10::Stream upload_stream(c10::Device device) {
  const std::optional<c10::Stream> stream = abilities_of(device).upload_stream;
  TORCH_INTERNAL_ASSERT(stream.has_value(), device, " has no streams");
  return *stream;
}

bool is_capturing(c10::Stream stream) {
  if (stream.device().is_cuda()) {
    if (const auto known = kernels::cuda::is_capturing(handle_of(stream))) return *known;
  }
  return [](auto any) {  // an older torch cannot tell
    if constexpr (requires { any.is_capturing(); }) return any.is_capturing();
    return false;
  }(stream);
}

void order_after(c10::Stream earlier, c10::Stream later) {
  if (earlier == later) return;
  c10::Event event(earlier.device_type());
  event.record(earlier);
  event.block(later);
}

void keep_alive_on(const at::Tensor& tensor, c10::Stream stream) {
  if (!tensor.has_storage()) return;
  c10::impl::VirtualGuardImpl(stream.device_type())
      .recordDataPtrOnStream(tensor.storage().data_ptr(), stream);
}

}  // namespace placement

void* detail::current_stream_handle(c10::Device device) {
  return placement::handle_of(c10::impl::VirtualGuardImpl(device.type()).getStream(device));
}

bool detail::supports_float64(c10::Device device) {
  return device.is_cpu() || device.is_cuda() || placement::abilities_of(device).float64;
}

c10::Device DeviceArbiter::resolve(c10::Device device) {
  if (device.is_cpu() || device.is_meta()) return device.type();
  const c10::DeviceType type = device.type();
  TORCH_CHECK_VALUE(c10::impl::hasDeviceGuardImpl(type), "device '", device,
                    "' is not available: this torch has no ", c10::DeviceTypeName(type, true),
                    " back end loaded. Install a torch that has it, or name another device");
  const c10::impl::VirtualGuardImpl backend(type);
  const int count = backend.deviceCount();
  TORCH_CHECK_VALUE(count > 0 && device.index() < count, "device '", device,
                    "' does not exist: torch sees ", count, " ", c10::DeviceTypeName(type, true),
                    " device(s). Name one that exists, or 'cpu'");
  return device.has_index() ? device : backend.getDevice();
}

}  // namespace devmetrics
