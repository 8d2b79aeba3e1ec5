#include "kernels/registry.h"

#include <array>
#include <atomic>
#include <limits>

#include "kernels/cuda/runtime.h"

namespace devmetrics::kernels {
namespace {

enum class Fit : uint8_t { kUnknown, kYes, kNo };

struct Backend {
  std::atomic<const DeviceKernels*> kernels = nullptr;
  std::array<std::atomic<Fit>, std::numeric_limits<c10::DeviceIndex>::max() + 1> devices{};
  std::atomic_flag warned;
};

Backend& backend_of(c10::DeviceType type) {
  static std::array<Backend, c10::COMPILE_TIME_MAX_DEVICE_TYPES> backends;
  return backends.at(static_cast<size_t>(type));
}

[[maybe_unused]] const bool registered =
    (register_kernels(c10::kCUDA, cuda::built_kernels()), true);

}  // namespace

const DeviceKernels* kernels_of(c10::DeviceType type) { return backend_of(type).kernels; }

const DeviceKernels* usable_kernels(c10::Device device) {
  Backend& backend = backend_of(device.type());
  const DeviceKernels* kernels = backend.kernels;
  if (kernels == nullptr && !device.is_cuda()) return nullptr;
  std::atomic<Fit>& fit = backend.devices.at(device.index());
  if (fit == Fit::kUnknown) {
    const char* error = kernels == nullptr ? "it was built without nvcc" : kernels->probe();
    fit = error == nullptr ? Fit::kYes : Fit::kNo;
    if (error != nullptr && !backend.warned.test_and_set()) {
      TORCH_WARN("devmetrics has no fused kernels for ", device, " (", error,
                 "), so it uses slower tensor ops there. Rebuild it with this GPU in "
                 "TORCH_CUDA_ARCH_LIST, and with an nvcc on the PATH whose CUDA version the driver "
                 "supports");
    }
  }
  return fit == Fit::kYes ? kernels : nullptr;
}

void register_kernels(c10::DeviceType type, const DeviceKernels* kernels) {
  Backend& backend = backend_of(type);
  backend.kernels = kernels;
  for (std::atomic<Fit>& fit : backend.devices) fit = Fit::kUnknown;
  backend.warned.clear();
}

}  // namespace devmetrics::kernels
